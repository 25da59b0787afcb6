// The default error reporter.

#ifndef TENSORFLOW_LITE_STDERR_REPORTER_H_
#define TENSORFLOW_LITE_STDERR_REPORTER_H_

#include <cstdio>

#include "tensorflow/lite/core/api/error_reporter.h"

namespace tflite {

struct StderrReporter : public ErrorReporter {
    using ErrorReporter::Report;

    int Report(const char *format, va_list arguments) override {
        std::fputs("ERROR: ", stderr);
        const int length = std::vfprintf(stderr, format, arguments);
        std::fputc('\n', stderr);
        return length;
    }
};

// Never deleted, since an interpreter with static storage may report while it is destroyed.
inline ErrorReporter *DefaultErrorReporter() {
    static ErrorReporter *const reporter = new StderrReporter;
    return reporter;
}

namespace internal {

inline ErrorReporter *OrDefault(ErrorReporter *reporter) {
    return reporter ? reporter : DefaultErrorReporter();
}

// The C API's form of a reporter, whose user data is an ErrorReporter.
inline void ReportTo(void *reporter, const char *format, va_list arguments) {
    static_cast<ErrorReporter *>(reporter)->Report(format, arguments);
}

} // namespace internal
} // namespace tflite

#endif
