// A resolver with a method for each operator, such as AddConv2D. kernels/micro_ops.def lists them.

#ifndef TENSORFLOW_LITE_MICRO_MICRO_MUTABLE_OP_RESOLVER_H_
#define TENSORFLOW_LITE_MICRO_MICRO_MUTABLE_OP_RESOLVER_H_

#include "midge/ethos_u.h"
#include "tensorflow/lite/micro/micro_op_resolver.h"

namespace tflite {

template <unsigned int kCapacity> class MicroMutableOpResolver : public MicroOpResolver {
  public:
    // Older programs pass an error reporter. Messages go to DebugLog all the same.
    explicit MicroMutableOpResolver(ErrorReporter * /* reporter */) : MicroMutableOpResolver() {
    }

    MicroMutableOpResolver()
        : MicroOpResolver(kCapacity, entry_storage_, row_storage_, custom_storage_) {
    }

    MicroMutableOpResolver(const MicroMutableOpResolver &other) : MicroMutableOpResolver() {
        CopyFrom(other);
    }

    MicroMutableOpResolver &operator=(const MicroMutableOpResolver &other) {
        if (this != &other)
            CopyFrom(other);
        return *this;
    }

    TfLiteStatus AddEthosU() {
        // Without an NPU it takes no place in the resolver, as upstream.
        return midge_ethos_u_has_driver() ? AddCustom(&midge_ethos_u) : kTfLiteOk;
    }

#define MIDGE_MICRO_OPERATOR(method, name, ...)                                                    \
    TfLiteStatus Add##method(const TFLMRegistration &registration = Register_##name()) {           \
        return Add(registration);                                                                  \
    }
#define MIDGE_MICRO_CUSTOM(method, name, short_name, ...)                                          \
    TfLiteStatus Add##method(const TFLMRegistration *registration =                                \
                                 tflm_signal::Register_##short_name()) {                           \
        return Add(*registration);                                                                 \
    }
#include "tensorflow/lite/micro/kernels/micro_ops.def"

  private:
    static constexpr size_t kRoom = kCapacity ? kCapacity : 1;

    TFLMRegistration entry_storage_[kRoom];
    const midge_operator *row_storage_[kRoom * kMostRows];
    const midge_custom_operator *custom_storage_[kRoom + 1];
};

} // namespace tflite

#endif
