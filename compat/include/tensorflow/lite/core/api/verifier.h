// A program's own check of a model, for FlatBufferModel's VerifyAndBuild functions.

#ifndef TENSORFLOW_LITE_CORE_API_VERIFIER_H_
#define TENSORFLOW_LITE_CORE_API_VERIFIER_H_

#include "tensorflow/lite/core/api/error_reporter.h"

namespace tflite {

class TfLiteVerifier {
  public:
    virtual ~TfLiteVerifier() = default;
    virtual bool Verify(const char *bytes, int size, ErrorReporter *reporter) = 0;
};

} // namespace tflite

#endif
