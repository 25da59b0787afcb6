// A registration: either the functions of a kernel, or a list of Midge's own registrations.

#ifndef TENSORFLOW_LITE_MICRO_MICRO_COMMON_H_
#define TENSORFLOW_LITE_MICRO_MICRO_COMMON_H_

#include "midge/midge.h"
#include "tensorflow/lite/c/common.h"

// NOLINTBEGIN(misc-non-private-member-variables-in-classes): programs fill it as an aggregate.
struct TFLMRegistration {
    void *(*init)(TfLiteContext *context, const char *options, size_t size);
    void (*free)(TfLiteContext *context, void *user_data);
    TfLiteStatus (*prepare)(TfLiteContext *context, TfLiteNode *node);
    TfLiteStatus (*invoke)(TfLiteContext *context, TfLiteNode *node);
    void (*reset)(TfLiteContext *context, void *user_data);
    int32_t builtin_code;
    const char *custom_name;

    // Midge's registrations, ended by null, or null for a kernel. The default value spares a
    // kernel's initialiser a warning, but an aggregate cannot have one in C++11.
#if __cplusplus >= 201402L
    const midge_operator *const *rows = nullptr;
#else
    const midge_operator *const *rows;
#endif

    // Older programs keep a registration in TensorFlow Lite's struct.
    operator TfLiteRegistration() const {
        TfLiteRegistration older = TfLiteRegistration();
        older.init = init;
        older.free = free;
        older.prepare = prepare;
        older.invoke = invoke;
        older.builtin_code = builtin_code;
        older.custom_name = custom_name;
        older.registration_external =
            reinterpret_cast<TfLiteOperator *>(const_cast<const midge_operator **>(rows));
        return older;
    }
};
// NOLINTEND(misc-non-private-member-variables-in-classes)

namespace midge_micro {

inline TFLMRegistration FromOlder(const TfLiteRegistration &older) {
    return {
        older.init,        older.free,
        older.prepare,     older.invoke,
        nullptr,           older.builtin_code,
        older.custom_name, reinterpret_cast<const midge_operator **>(older.registration_external)};
}

// The list is static, so a program links only the registrations that it asks for.
template <const midge_operator *...kRows> struct Rows {
    static constexpr const midge_operator *kList[] = {kRows..., nullptr};

    static constexpr TFLMRegistration Registration() {
        return {nullptr, nullptr, nullptr, nullptr, nullptr, 0, nullptr, kList};
    }

    static TFLMRegistration *Pointer() {
        static TFLMRegistration registration = Registration();
        return &registration;
    }
};

#if __cplusplus < 201703L
template <const midge_operator *...kRows> constexpr const midge_operator *Rows<kRows...>::kList[];
#endif

} // namespace midge_micro

#endif
