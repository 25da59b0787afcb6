// The operators that a MicroInterpreter may use.

#ifndef TENSORFLOW_LITE_MICRO_MICRO_OP_RESOLVER_H_
#define TENSORFLOW_LITE_MICRO_MICRO_OP_RESOLVER_H_

#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/micro/kernels/micro_ops.h"
#include "tensorflow/lite/micro/micro_log.h"

namespace tflite {

class MicroOpResolver {
  public:
    MicroOpResolver(const MicroOpResolver &) = delete;
    MicroOpResolver &operator=(const MicroOpResolver &) = delete;

  protected:
    explicit MicroOpResolver(const midge_operator **rows) : rows_(rows) {
    }
    ~MicroOpResolver() = default;

    void CopyFrom(const MicroOpResolver &other) {
        operator_count_ = other.operator_count_;
        for (row_count_ = 0; row_count_ < other.row_count_; row_count_++)
            rows_[row_count_] = other.rows_[row_count_];
    }

    TfLiteStatus Add(const TFLMRegistration &registration, unsigned capacity) {
        for (size_t i = 0; i < row_count_; i++) {
            if (rows_[i] == registration.rows[0]) {
                MicroPrintf("an operator is added to the resolver twice");
                return kTfLiteError;
            }
        }
        if (operator_count_ == capacity) {
            MicroPrintf("the resolver has room for only %u operators", capacity);
            return kTfLiteError;
        }
        operator_count_++;
        for (const midge_operator *row : registration.rows) {
            if (row)
                rows_[row_count_++] = row;
        }
        return kTfLiteOk;
    }

    unsigned operator_count() const {
        return operator_count_;
    }

  private:
    friend class MicroInterpreter;

    const midge_operator **rows_;
    size_t row_count_ = 0;
    unsigned operator_count_ = 0;
};

} // namespace tflite

#endif
