// A function such as Register_CONV_2D for each builtin operator, for MutableOpResolver::AddBuiltin.

#ifndef TENSORFLOW_LITE_CORE_KERNELS_BUILTIN_OP_KERNELS_H_
#define TENSORFLOW_LITE_CORE_KERNELS_BUILTIN_OP_KERNELS_H_

#include "tensorflow/lite/core/api/op_resolver.h"

namespace tflite {
namespace ops {
namespace builtin {

#define MIDGE_BUILTIN(name, code)                                                                  \
    inline TfLiteRegistration *Register_##name() {                                                 \
        return ::tflite::internal::OwnOperator();                                                  \
    }
#include "tensorflow/lite/schema/builtin_operators.def"
#undef MIDGE_BUILTIN

} // namespace builtin
} // namespace ops
} // namespace tflite

#endif
