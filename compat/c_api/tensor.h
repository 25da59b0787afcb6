#ifndef MIDGE_COMPAT_C_API_TENSOR_H
#define MIDGE_COMPAT_C_API_TENSOR_H

#include "tensorflow/lite/c/common.h"

// Makes the getters safe for NULL. Asking for a tensor that does not exist gives NULL, and callers
// often pass that on unchecked.
static inline const TfLiteTensor *tflite_tensor_or_blank(const TfLiteTensor *tensor) {
    static const TfLiteTensor blank = {kTfLiteNoType};
    return tensor ? tensor : &blank;
}

#endif
