// The operators that a MicroInterpreter may use.

#ifndef TENSORFLOW_LITE_MICRO_MICRO_OP_RESOLVER_H_
#define TENSORFLOW_LITE_MICRO_MICRO_OP_RESOLVER_H_

#include "midge/custom.h"
#include "midge/testing.h"
#include "tensorflow/lite/micro/kernels/micro_ops.h"
#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/micro/model_kernels.h"

namespace tflite {

class MicroOpResolver {
  public:
    MicroOpResolver(const MicroOpResolver &) = delete;
    MicroOpResolver &operator=(const MicroOpResolver &) = delete;

    // These return null for an operator that has not been added.
    const TFLMRegistration *FindOp(BuiltinOperator code) const {
        return FindOp(EnumNameBuiltinOperator(code));
    }

    const TFLMRegistration *FindOp(const char *name) const {
        for (size_t i = 0; i < count_; i++) {
            const TFLMRegistration &entry = entries_[i];
            const char *own = entry.rows ? midge_operator_name(entry.rows[0]) : entry.custom_name;
            if (own && strcmp(own, name) == 0)
                return &entry;
        }
        return nullptr;
    }

    // Every Add method fails if the resolver is full, or has the operator already.

    // Adds a kernel, or one of the custom operators that Midge has built in. The registration is
    // copied, but the name is not.
    TfLiteStatus AddCustom(const char *name, const TFLMRegistration *registration) {
        if (!name || !registration || !(registration->invoke || registration->rows)) {
            MicroPrintf("AddCustom needs a name, and a registration with an invoke function");
            return kTfLiteError;
        }
        if (!registration->invoke)
            return Add(*registration);
        TF_LITE_ENSURE_STATUS(AddNamed(name, *registration));
        start_kernels_ = midge_micro::ModelKernels::Start;
        return kTfLiteOk;
    }

    TfLiteStatus AddCustom(const char *name, const TfLiteRegistration *older) {
        const TFLMRegistration registration =
            older ? midge_micro::FromOlder(*older) : TFLMRegistration();
        return AddCustom(name, &registration);
    }

    // Adds an operator that is written for midge/custom.h. It must outlive the interpreter.
    TfLiteStatus AddCustom(const midge_custom_operator *custom) {
        if (!custom || !custom->name) {
            MicroPrintf("AddCustom needs an operator with a name");
            return kTfLiteError;
        }
        TF_LITE_ENSURE_STATUS(AddNamed(custom->name, TFLMRegistration()));
        customs_[custom_count_++] = custom;
        customs_[custom_count_] = nullptr;
        return kTfLiteOk;
    }

    // How the oldest programs add a builtin operator. Midge runs every version of it.
    TfLiteStatus AddBuiltin(BuiltinOperator /* code */, const TFLMRegistration &registration,
                            int /* first_version */ = 1, int /* last_version */ = 1) {
        return Add(registration);
    }

    unsigned int GetRegistrationLength() const {
        return static_cast<unsigned int>(count_);
    }

  protected:
    static constexpr size_t kMostRows = 6; // Of one operator in micro_ops.def.

    // The arrays have room for `capacity` entries, kMostRows rows for each, and one custom operator
    // more than the entries.
    MicroOpResolver(size_t capacity, TFLMRegistration *entries, const midge_operator **rows,
                    const midge_custom_operator **customs)
        : capacity_(capacity), entries_(entries), rows_(rows), customs_(customs) {
    }
    ~MicroOpResolver() = default;

    void CopyFrom(const MicroOpResolver &other) {
        for (count_ = 0; count_ < other.count_; count_++)
            entries_[count_] = other.entries_[count_];
        for (row_count_ = 0; row_count_ < other.row_count_; row_count_++)
            rows_[row_count_] = other.rows_[row_count_];
        for (custom_count_ = 0; custom_count_ < other.custom_count_; custom_count_++)
            customs_[custom_count_] = other.customs_[custom_count_];
        customs_[custom_count_] = nullptr;
        start_kernels_ = other.start_kernels_;
    }

    TfLiteStatus Add(const TFLMRegistration &registration) {
        if (registration.invoke || !registration.rows) {
            MicroPrintf("only AddCustom takes a kernel: builtin operators run Midge's own code");
            return kTfLiteError;
        }
        TF_LITE_ENSURE_STATUS(AddEntry(registration, HasRow(registration.rows[0])));
        for (const midge_operator *const *row = registration.rows; *row; row++)
            rows_[row_count_++] = *row;
        return kTfLiteOk;
    }

  private:
    friend class MicroInterpreter;

    bool HasRow(const midge_operator *row) const {
        for (size_t i = 0; i < row_count_; i++) {
            if (rows_[i] == row)
                return true;
        }
        return false;
    }

    TfLiteStatus AddEntry(const TFLMRegistration &entry, bool is_repeated) {
        if (is_repeated) {
            MicroPrintf("an operator is added to the resolver twice");
            return kTfLiteError;
        }
        if (count_ == capacity_) {
            MicroPrintf("the resolver has room for only %u operators", GetRegistrationLength());
            return kTfLiteError;
        }
        entries_[count_++] = entry;
        return kTfLiteOk;
    }

    TfLiteStatus AddNamed(const char *name, TFLMRegistration entry) {
        entry.builtin_code = BuiltinOperator_CUSTOM;
        entry.custom_name = name;
        entry.rows = nullptr;
        TF_LITE_ENSURE_STATUS(AddEntry(entry, midge_micro::FindNamed(entries_, count_, name)));
        if (!HasRow(&midge_op_custom))
            rows_[row_count_++] = &midge_op_custom;
        return kTfLiteOk;
    }

    const midge_custom_operator *const *customs() const {
        return custom_count_ ? customs_ : nullptr;
    }

    size_t capacity_;
    TFLMRegistration *entries_;
    const midge_operator **rows_; // The operator table: the rows of all the entries.
    const midge_custom_operator **customs_;
    size_t count_ = 0, row_count_ = 0, custom_count_ = 0;
    // Null until a kernel is added, so that other programs do not link the code that runs kernels.
    decltype(&midge_micro::ModelKernels::Start) start_kernels_ = nullptr;
};

} // namespace tflite

#endif
