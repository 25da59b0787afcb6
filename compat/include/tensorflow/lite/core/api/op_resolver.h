// How InterpreterBuilder finds the code for each operator in a model.

#ifndef TENSORFLOW_LITE_CORE_API_OP_RESOLVER_H_
#define TENSORFLOW_LITE_CORE_API_OP_RESOLVER_H_

#include "tensorflow/lite/core/api/error_reporter.h"
#include "tensorflow/lite/core/c/common.h"
#include "tensorflow/lite/schema/schema_generated.h"

namespace tflite {

// Each function returns null for an operator that the resolver lacks.
class OpResolver {
  public:
    virtual ~OpResolver() = default;
    virtual const TfLiteRegistration *FindOp(BuiltinOperator code, int version) const = 0;
    virtual const TfLiteRegistration *FindOp(const char *name, int version) const = 0;
};

namespace internal {

// Midge's own operators are not TfLiteRegistrations. One without functions stands for any of them.
inline TfLiteRegistration *OwnOperator() {
    static TfLiteRegistration registration = {};
    return &registration;
}

inline bool IsOwnOperator(const TfLiteRegistration &registration) {
    return !registration.init && !registration.prepare && !registration.invoke &&
           !registration.registration_external;
}

} // namespace internal
} // namespace tflite

#endif
