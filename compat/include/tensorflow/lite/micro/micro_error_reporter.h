// The error reporter of older programs. It writes to DebugLog.

#ifndef TENSORFLOW_LITE_MICRO_MICRO_ERROR_REPORTER_H_
#define TENSORFLOW_LITE_MICRO_MICRO_ERROR_REPORTER_H_

#include "tensorflow/lite/core/api/error_reporter.h"
#include "tensorflow/lite/micro/compatibility.h"
#include "tensorflow/lite/micro/micro_log.h"

namespace tflite {

class MicroErrorReporter : public ErrorReporter {
  public:
    using ErrorReporter::Report;

    int Report(const char *format, va_list arguments) override {
        VMicroPrintf(format, arguments);
        return 0;
    }

    TF_LITE_REMOVE_VIRTUAL_DELETE
};

inline ErrorReporter *GetMicroErrorReporter() {
    static MicroErrorReporter reporter;
    return &reporter;
}

} // namespace tflite

#endif
