// Assertions for kernels. A failure stops the program.

#ifndef TENSORFLOW_LITE_KERNELS_OP_MACROS_H_
#define TENSORFLOW_LITE_KERNELS_OP_MACROS_H_

#include <stdlib.h>

#define TFLITE_ABORT abort()
#define TF_LITE_ASSERT(condition) ((condition) ? static_cast<void>(0) : TFLITE_ABORT)

#ifdef NDEBUG
#define TFLITE_ASSERT_FALSE static_cast<void>(0)
#else
#define TFLITE_ASSERT_FALSE TFLITE_ABORT
#endif

#endif
