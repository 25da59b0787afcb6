#include "host/kernel.h"

#include <string.h>

const TfLiteOperator *tflite_operator_in(const TfLiteRegistration *registration) {
    const bool has_functions =
        registration->init || registration->free || registration->prepare || registration->invoke;
    return has_functions ? NULL : registration->registration_external;
}

tflite_kernel tflite_kernel_of(const TfLiteRegistration *registration) {
    tflite_kernel kernel = {{NULL}};
    memcpy(&kernel.classic, registration, sizeof kernel.classic);
    if (tflite_operator_in(registration))
        kernel.opaque = *tflite_operator_in(registration);
    return kernel;
}

void *tflite_call_init(const tflite_kernel *kernel, TfLiteContext *context, const char *buffer,
                       size_t length) {
    const TfLiteOperator *op = &kernel->opaque;
    if (op->init_with_data)
        return op->init_with_data(op->user_data, (TfLiteOpaqueContext *)context, buffer, length);
    if (op->init)
        return op->init((TfLiteOpaqueContext *)context, buffer, length);
    return kernel->classic.init ? kernel->classic.init(context, buffer, length) : NULL;
}

void tflite_call_free(const tflite_kernel *kernel, TfLiteContext *context, void *state) {
    const TfLiteOperator *op = &kernel->opaque;
    if (op->free_with_data)
        op->free_with_data(op->user_data, (TfLiteOpaqueContext *)context, state);
    else if (op->free)
        op->free((TfLiteOpaqueContext *)context, state);
    else if (kernel->classic.free)
        kernel->classic.free(context, state);
}

static TfLiteStatus call_opaque(tflite_callback callback, void *user_data, TfLiteContext *context,
                                TfLiteNode *node, TfLiteStatus if_absent) {
    if (callback.with_data)
        return callback.with_data(user_data, (TfLiteOpaqueContext *)context,
                                  (TfLiteOpaqueNode *)node);
    return callback.plain ? callback.plain((TfLiteOpaqueContext *)context, (TfLiteOpaqueNode *)node)
                          : if_absent;
}

TfLiteStatus tflite_call_prepare(const tflite_kernel *kernel, TfLiteContext *context,
                                 TfLiteNode *node) {
    if (kernel->classic.prepare)
        return kernel->classic.prepare(context, node);
    return call_opaque(kernel->opaque.prepare, kernel->opaque.user_data, context, node, kTfLiteOk);
}

TfLiteStatus tflite_call_invoke(const tflite_kernel *kernel, TfLiteContext *context,
                                TfLiteNode *node) {
    if (kernel->classic.invoke)
        return kernel->classic.invoke(context, node);
    return call_opaque(kernel->opaque.invoke, kernel->opaque.user_data, context, node,
                       kTfLiteError);
}
