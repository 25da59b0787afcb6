// What a TfLiteInterpreterOptions holds.

#ifndef MIDGE_COMPAT_C_API_OPTIONS_H
#define MIDGE_COMPAT_C_API_OPTIONS_H

#include "base/common.h"
#include "tensorflow/lite/c/c_api_experimental.h"

typedef struct tflite_reporter {
    void (*function)(void *user_data, const char *format, va_list arguments); // NULL for stderr.
    void *user_data;
} tflite_reporter;

// Returns kTfLiteError.
MIDGE_PRINTF(2, 3)
TfLiteStatus tflite_report(const tflite_reporter *reporter, const char *format, ...);

typedef struct tflite_added_operator {
    struct tflite_added_operator *older;
    TfLiteRegistration_V1 registration;
    int32_t code;
    int32_t min_version;
    int32_t max_version;
    char name[];
} tflite_added_operator;

// The functions return the struct of any version, each of which starts as the first does.
typedef struct tflite_resolver {
    const void *(*find_builtin)(void *user_data, TfLiteBuiltinOperator code, int version);
    const void *(*find_custom)(void *user_data, const char *name, int version);
} tflite_resolver;

enum { TFLITE_MOST_DELEGATES = 4 };

struct TfLiteInterpreterOptions {
    int32_t threads;
    bool can_cancel;
    tflite_reporter reporter;
    TfLiteDelegate *delegates[TFLITE_MOST_DELEGATES];
    size_t delegate_count;
    tflite_added_operator *operators; // The newest.
    tflite_resolver resolver;
    tflite_resolver opaque_resolver;
    void *resolver_data;
    const char *fault; // Why no interpreter can be made, from a function that returns nothing.
};

// The thread count of one of the stand-ins for the XNNPACK delegate, or -1 for any other.
int32_t tflite_stand_in_threads(const TfLiteDelegate *delegate);

#define TFLITE_NO_OPAQUE_API "a TfLiteOperator needs the opaque API, which Midge lacks"

#endif
