// TFLite Micro's log, which goes to stderr. Define TF_LITE_STRIP_ERROR_STRINGS to remove the log
// and its use of stdio.

#ifndef TENSORFLOW_LITE_MICRO_MICRO_LOG_H_
#define TENSORFLOW_LITE_MICRO_MICRO_LOG_H_

#ifdef TF_LITE_STRIP_ERROR_STRINGS

// The arguments count as used, but are neither evaluated nor kept.
int MicroPrintfUnevaluated(const char *format, ...);
#define MicroPrintf(...) static_cast<void>(sizeof MicroPrintfUnevaluated(__VA_ARGS__))

#else

#include <stdarg.h>
#include <stdio.h>

inline void MicroPrintf(const char *format, ...) { // NOLINT(cert-dcl50-cpp): as TFLite Micro's.
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

#endif

#endif
