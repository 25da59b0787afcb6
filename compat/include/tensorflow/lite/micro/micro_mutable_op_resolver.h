// A resolver with a method for each operator, such as AddConv2D. kernels/micro_ops.def lists them.

#ifndef TENSORFLOW_LITE_MICRO_MICRO_MUTABLE_OP_RESOLVER_H_
#define TENSORFLOW_LITE_MICRO_MICRO_MUTABLE_OP_RESOLVER_H_

#include "tensorflow/lite/micro/micro_op_resolver.h"

namespace tflite {

template <unsigned int kCapacity> class MicroMutableOpResolver : public MicroOpResolver {
  public:
    MicroMutableOpResolver() : MicroOpResolver(storage_) {
    }

    MicroMutableOpResolver(const MicroMutableOpResolver &other) : MicroOpResolver(storage_) {
        CopyFrom(other);
    }

    MicroMutableOpResolver &operator=(const MicroMutableOpResolver &other) {
        if (this != &other)
            CopyFrom(other);
        return *this;
    }

    // Each fails if the resolver is full, or has the operator already.
#define MIDGE_MICRO_OPERATOR(method, name, ...)                                                    \
    TfLiteStatus Add##method(const TFLMRegistration &registration = Register_##name()) {           \
        return Add(registration, kCapacity);                                                       \
    }
#define MIDGE_MICRO_VARIANT(name, ...)
#include "tensorflow/lite/micro/kernels/micro_ops.def"
#undef MIDGE_MICRO_OPERATOR
#undef MIDGE_MICRO_VARIANT

    unsigned int GetRegistrationLength() const {
        return operator_count();
    }

  private:
    const midge_operator *storage_[kCapacity ? kCapacity * TFLMRegistration::kMaxRows : 1];
};

} // namespace tflite

#endif
