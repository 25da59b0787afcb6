// What a TfLiteInterpreterOptions holds.

#ifndef MIDGE_COMPAT_C_API_OPTIONS_H
#define MIDGE_COMPAT_C_API_OPTIONS_H

#include "base/common.h"
#include "host/kernel.h"
#include "tensorflow/lite/c/c_api_experimental.h"

typedef struct tflite_reporter {
    void (*function)(void *user_data, const char *format, va_list arguments); // NULL for stderr.
    void *user_data;
} tflite_reporter;

// Sends a message to the reporter. Always returns kTfLiteError.
MIDGE_PRINTF(2, 3)
TfLiteStatus tflite_report(const tflite_reporter *reporter, const char *format, ...);

typedef struct tflite_added_operator {
    struct tflite_added_operator *older;
    tflite_kernel kernel;
    const TfLiteOperator *op; // If not NULL, this is read in place of `kernel`.
    int32_t code;
    int32_t min_version;
    int32_t max_version;
    char name[];
} tflite_added_operator;

// The functions return a TfLiteOperator, or any version of TfLiteRegistration.
typedef struct tflite_resolver {
    const void *(*find_builtin)(void *user_data, TfLiteBuiltinOperator code, int version);
    const void *(*find_custom)(void *user_data, const char *name, int version);
} tflite_resolver;

enum { TFLITE_MOST_DELEGATES = 4 };

struct TfLiteInterpreterOptions {
    int32_t threads;
    size_t max_memory;
    bool can_cancel;
    tflite_reporter reporter;
    TfLiteDelegate *delegates[TFLITE_MOST_DELEGATES];
    size_t delegate_count;
    tflite_added_operator *operators; // A linked list, newest first.
    tflite_resolver resolver;
    bool resolver_is_v1; // Its registrations end before `registration_external`.
    tflite_resolver opaque_resolver;
    void *resolver_data;
    // An error from a setter that returns void. If it is set, creating an interpreter fails with
    // this message.
    const char *fault;
};

// Returns the thread count of Midge's stand-in for the XNNPACK delegate, or -1 if `delegate` is any
// other delegate.
int32_t tflite_stand_in_threads(const TfLiteDelegate *delegate);

#endif
