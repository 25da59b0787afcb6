// TFLite Micro's Register_* functions. Each returns the Midge registrations of one operator. They
// are inline, so a program links only the operators whose functions it calls.

#ifndef TENSORFLOW_LITE_MICRO_KERNELS_MICRO_OPS_H_
#define TENSORFLOW_LITE_MICRO_KERNELS_MICRO_OPS_H_

#include "midge/operators.h"
#include "tensorflow/lite/micro/micro_common.h"

// Each macro pastes `name` itself. Passed on to another, it would expand a user's LOG or PAD.
#define MIDGE_MICRO_FUNCTION(function, ...)                                                        \
    inline TFLMRegistration function() {                                                           \
        return midge_micro::Rows<__VA_ARGS__>::Registration();                                     \
    }                                                                                              \
    namespace ops {                                                                                \
    namespace micro {                                                                              \
    using tflite::function; /* Where older programs look for it. */                                \
    }                                                                                              \
    }
#define MIDGE_MICRO_OPERATOR(method, name, ...) MIDGE_MICRO_FUNCTION(Register_##name, __VA_ARGS__)
#define MIDGE_MICRO_VARIANT(name, ...) MIDGE_MICRO_FUNCTION(Register_##name, __VA_ARGS__)
#define MIDGE_MICRO_CUSTOM_VARIANT(name, ...)                                                      \
    namespace tflm_signal {                                                                        \
    inline TFLMRegistration *Register_##name() {                                                   \
        return midge_micro::Rows<__VA_ARGS__>::Pointer();                                          \
    }                                                                                              \
    }
#define MIDGE_MICRO_CUSTOM(method, name, short_name, ...)                                          \
    namespace tflm_signal {                                                                        \
    inline TFLMRegistration *Register_##short_name() {                                             \
        return midge_micro::Rows<__VA_ARGS__>::Pointer();                                          \
    }                                                                                              \
    }

namespace tflite {

#include "tensorflow/lite/micro/kernels/micro_ops.def"
#undef MIDGE_MICRO_FUNCTION

// NOLINTBEGIN(misc-unused-using-decls): TFLite Micro has these two outside tflm_signal.
using tflm_signal::Register_CIRCULAR_BUFFER;
using tflm_signal::Register_DETECTION_POSTPROCESS;
// NOLINTEND(misc-unused-using-decls)

} // namespace tflite

#endif
