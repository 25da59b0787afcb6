// Turns a builtin operator's struct of options into the options that midge/testing.h takes.

#ifndef TENSORFLOW_LITE_MICRO_TESTING_BUILTIN_OPTIONS_H_
#define TENSORFLOW_LITE_MICRO_TESTING_BUILTIN_OPTIONS_H_

#include "midge/testing.h"
#include "tensorflow/lite/c/builtin_op_data.h"
#include "tensorflow/lite/micro/types.h"

namespace midge_micro {

class BuiltinOptions {
  public:
    // `data` may be null, for the default options.
    BuiltinOptions(const char *operator_name, const void *data) {
#define MIDGE_OPTIONS_OF(code, table, type)                                                        \
    if (strcmp(operator_name, #code) == 0)                                                         \
        table_ = #table "_OPTIONS";
#include "tensorflow/lite/core/c/builtin_op_data.def"
        if (!data || !table_)
            return;

#define MIDGE_OPTION(type, member, table, field, form)                                             \
    if (strcmp(table_, #table "_OPTIONS") == 0)                                                    \
        Add(#field, &static_cast<const TfLite##type##Params *>(data)->member, k##form);
#define MIDGE_LIST_OPTION(type, member, count, table, field, form)                                 \
    if (strcmp(table_, #table "_OPTIONS") == 0) {                                                  \
        const auto *params = static_cast<const TfLite##type##Params *>(data);                      \
        for (int i = 0; i < params->count && count_ < kMost; i++)                                  \
            Add(#field, &params->member[i], kNUMBER);                                              \
    }
#include "tensorflow/lite/core/c/builtin_op_data.def"
    }

    const char *table() const {
        return table_;
    }

    const midge_test_option *options() const {
        return options_;
    }

  private:
    enum Form { kNUMBER, kFROM_ONE, kTYPE, kTEXT };
    static constexpr size_t kMost = 16;

    // Tests leave the members that do not matter to them uninitialised. So a member is read as
    // plain bytes, since those may be no valid bool or enumerator.
    template <typename T> void Add(const char *key, const T *member, Form form) {
        int32_t value = 0;
        memcpy(&value, member, sizeof(T) < sizeof value ? sizeof(T) : sizeof value);
        if (form == kTYPE) {
            const bool is_type = value > kTfLiteNoType && value <= kTfLiteFloat8E5M2;
            value = is_type ? TypeOf(static_cast<TfLiteType>(value)) - 1 : 0;
        }
        if (form != kTEXT)
            options_[count_++] = {key, static_cast<double>(value) - (form == kFROM_ONE)};
    }

    void Add(const char *key, const float *member, Form /* form */) {
        options_[count_++] = {key, static_cast<double>(*member)};
    }

    const char *table_ = nullptr;
    midge_test_option options_[kMost + 1] = {};
    size_t count_ = 0;
};

} // namespace midge_micro

#endif
