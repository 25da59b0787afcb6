// The resolver that has all of Midge's builtin operators.

#ifndef TENSORFLOW_LITE_CORE_KERNELS_REGISTER_H_
#define TENSORFLOW_LITE_CORE_KERNELS_REGISTER_H_

#include <climits>

#include "tensorflow/lite/core/model.h"
#include "tensorflow/lite/mutable_op_resolver.h"

namespace tflite {
namespace ops {
namespace builtin {

class BuiltinOpResolver : public MutableOpResolver {
  public:
    BuiltinOpResolver() {
        // The library refuses a version that it does not know, with a better message.
        for (int code = BuiltinOperator_MIN; code <= BuiltinOperator_MAX; code++)
            AddBuiltin(static_cast<BuiltinOperator>(code), ::tflite::internal::OwnOperator(),
                       INT_MIN, INT_MAX);
    }
};

// Midge has no default delegates, so these do the same.
class BuiltinOpResolverWithoutDefaultDelegates : public BuiltinOpResolver {};

class BuiltinOpResolverWithXNNPACK : public BuiltinOpResolver {
  public:
    explicit BuiltinOpResolverWithXNNPACK(bool /* takes_uint8 */ = true) {
    }
};

} // namespace builtin
} // namespace ops
} // namespace tflite

#endif
