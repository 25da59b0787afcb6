// TFLite Micro's Register_* functions. Each returns the Midge registrations of one operator. They
// are inline, so a program links only the operators whose functions it calls.

#ifndef TENSORFLOW_LITE_MICRO_KERNELS_MICRO_OPS_H_
#define TENSORFLOW_LITE_MICRO_KERNELS_MICRO_OPS_H_

#include "midge/operators.h"

struct TFLMRegistration {
    static constexpr size_t kMaxRows = 6;
    const midge_operator *rows[kMaxRows]; // Unused entries are null.
};

namespace tflite {

#define MIDGE_MICRO_VARIANT(name, ...)                                                             \
    inline TFLMRegistration Register_##name() {                                                    \
        return {{__VA_ARGS__}};                                                                    \
    }
#define MIDGE_MICRO_OPERATOR(method, name, ...) MIDGE_MICRO_VARIANT(name, __VA_ARGS__)
#include "tensorflow/lite/micro/kernels/micro_ops.def"
#undef MIDGE_MICRO_OPERATOR
#undef MIDGE_MICRO_VARIANT

} // namespace tflite

#endif
