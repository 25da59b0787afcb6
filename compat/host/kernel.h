// What a TfLiteOperator holds, and the calls into a node's code, which is either a TfLiteOperator
// or the functions of a TfLiteRegistration.

#ifndef MIDGE_COMPAT_HOST_KERNEL_H
#define MIDGE_COMPAT_HOST_KERNEL_H

#include "tensorflow/lite/c/common.h"

// `prepare` or `invoke`, in the two forms that a TfLiteOperator can have.
typedef struct tflite_callback {
    TfLiteStatus (*plain)(TfLiteOpaqueContext *context, TfLiteOpaqueNode *node);
    TfLiteStatus (*with_data)(void *user_data, TfLiteOpaqueContext *context,
                              TfLiteOpaqueNode *node);
} tflite_callback;

struct TfLiteOperator {
    int32_t code;
    int version;
    const char *name;
    void *user_data;
    void *(*init)(TfLiteOpaqueContext *context, const char *buffer, size_t length);
    void *(*init_with_data)(void *user_data, TfLiteOpaqueContext *context, const char *buffer,
                            size_t length);
    void (*free)(TfLiteOpaqueContext *context, void *state);
    void (*free_with_data)(void *user_data, TfLiteOpaqueContext *context, void *state);
    tflite_callback prepare;
    tflite_callback invoke;
};

// An operator's functions. At most one of the two members has any.
typedef struct tflite_kernel {
    TfLiteRegistration_V1 classic;
    TfLiteOperator opaque;
} tflite_kernel;

// Returns the TfLiteOperator that a registration stands for, or NULL if it has functions of its
// own. The struct of an older program ends before `registration_external`, so this reads that
// member only if the registration is useless without it.
const TfLiteOperator *tflite_operator_in(const TfLiteRegistration *registration);

// Copies the functions of a registration of any version.
tflite_kernel tflite_kernel_of(const TfLiteRegistration *registration);

// A kernel may lack any function but `invoke`.
void *tflite_call_init(const tflite_kernel *kernel, TfLiteContext *context, const char *buffer,
                       size_t length);
void tflite_call_free(const tflite_kernel *kernel, TfLiteContext *context, void *state);
TfLiteStatus tflite_call_prepare(const tflite_kernel *kernel, TfLiteContext *context,
                                 TfLiteNode *node);
TfLiteStatus tflite_call_invoke(const tflite_kernel *kernel, TfLiteContext *context,
                                TfLiteNode *node);

#endif
