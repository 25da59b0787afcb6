// Where all messages go. By default that is stderr. Define DebugLog to send them elsewhere.
// TF_LITE_STRIP_ERROR_STRINGS makes the defaults do nothing.

#ifndef TENSORFLOW_LITE_MICRO_DEBUG_LOG_H_
#define TENSORFLOW_LITE_MICRO_DEBUG_LOG_H_

#include <stdarg.h>
#include <stddef.h>

#include "tensorflow/lite/micro/port.h"

#ifdef __cplusplus
extern "C" {
#endif

void DebugLog(const char *format, va_list arguments);
int DebugVsnprintf(char *buffer, size_t size, const char *format, va_list arguments);

#ifdef __cplusplus
}

#ifndef TF_LITE_STRIP_ERROR_STRINGS
#include <stdio.h>

MIDGE_MICRO_WORK void midge_micro_log(const char *format, va_list arguments) {
    vfprintf(stderr, format, arguments);
}

MIDGE_MICRO_WORK int midge_micro_format(char *buffer, size_t size, const char *format,
                                        va_list arguments) {
    return vsnprintf(buffer, size, format, arguments);
}

#if MIDGE_MICRO_DEFAULTS_IN_HEADERS && !defined(MIDGE_MICRO_OWN_LOG)
// NOLINTBEGIN(misc-definitions-in-headers): they are weak.
MIDGE_MICRO_DEFAULT void DebugLog(const char *format, va_list arguments) {
    midge_micro_log(format, arguments);
}

MIDGE_MICRO_DEFAULT int DebugVsnprintf(char *buffer, size_t size, const char *format,
                                       va_list arguments) {
    return midge_micro_format(buffer, size, format, arguments);
}
// NOLINTEND(misc-definitions-in-headers)
#endif
#endif

namespace midge_micro {

inline void Print(const char *format, ...) { // NOLINT(cert-dcl50-cpp): it makes a va_list.
    va_list arguments;
    va_start(arguments, format);
    DebugLog(format, arguments);
    va_end(arguments);
}

} // namespace midge_micro

#endif

#endif
