// Where messages go. Derive from ErrorReporter to collect them.

#ifndef TENSORFLOW_LITE_CORE_API_ERROR_REPORTER_H_
#define TENSORFLOW_LITE_CORE_API_ERROR_REPORTER_H_

#include <stdarg.h>

namespace tflite {

class ErrorReporter {
  public:
    virtual ~ErrorReporter() = default;

    virtual int Report(const char *format, va_list arguments) = 0;

    int Report(const char *format, ...) { // NOLINT(cert-dcl50-cpp): as upstream's.
        va_list arguments;
        va_start(arguments, format);
        const int result = Report(format, arguments);
        va_end(arguments);
        return result;
    }
};

} // namespace tflite

#ifdef TF_LITE_STRIP_ERROR_STRINGS
#define TF_LITE_REPORT_ERROR(reporter, ...) static_cast<void>(0)
#else
#define TF_LITE_REPORT_ERROR(reporter, ...)                                                        \
    static_cast<void>(static_cast<::tflite::ErrorReporter *>(reporter)->Report(__VA_ARGS__))
#endif

#endif
