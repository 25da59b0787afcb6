// Lines for DebugLog. TF_LITE_STRIP_ERROR_STRINGS removes every call, and its text.

#ifndef TENSORFLOW_LITE_MICRO_MICRO_LOG_H_
#define TENSORFLOW_LITE_MICRO_MICRO_LOG_H_

#include "tensorflow/lite/kernels/op_macros.h"
#include "tensorflow/lite/micro/debug_log.h"

#define TF_LITE_FATAL(message) (MicroPrintf("%s", message), TFLITE_ABORT)

namespace tflite {

// For macros that drop their arguments, without a warning that those are unused.
template <typename... Arguments> void Unused(const Arguments &...) {
}

} // namespace tflite

#ifdef TF_LITE_STRIP_ERROR_STRINGS

// The arguments count as used, but are neither evaluated nor kept.
template <typename... Arguments> int MicroLogUnevaluated(const Arguments &...);
#define MicroPrintf(...) static_cast<void>(sizeof MicroLogUnevaluated(__VA_ARGS__))
#define VMicroPrintf(...) MicroPrintf(__VA_ARGS__)
#define MicroSnprintf(...) (MicroPrintf(__VA_ARGS__), ::midge_micro::NoText())
#define MicroVsnprintf(...) MicroSnprintf(__VA_ARGS__)

namespace midge_micro {

inline int NoText() {
    return 0;
}

} // namespace midge_micro

#else

inline void VMicroPrintf(const char *format, va_list arguments) {
    DebugLog(format, arguments);
    midge_micro::Print("\n");
}

inline int MicroVsnprintf(char *buffer, size_t size, const char *format, va_list arguments) {
    return DebugVsnprintf(buffer, size, format, arguments);
}

// NOLINTBEGIN(cert-dcl50-cpp): as TFLite Micro's.
inline void MicroPrintf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    VMicroPrintf(format, arguments);
    va_end(arguments);
}

inline int MicroSnprintf(char *buffer, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = MicroVsnprintf(buffer, size, format, arguments);
    va_end(arguments);
    return length;
}
// NOLINTEND(cert-dcl50-cpp)

#endif

#endif
