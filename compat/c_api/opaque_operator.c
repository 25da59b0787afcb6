// The functions of operator.h.

#include "host/kernel.h"
#include "tensorflow/lite/core/c/operator.h"

TfLiteOperator *TfLiteOperatorCreate(TfLiteBuiltinOperator code, const char *name, int version,
                                     void *user_data) {
    TfLiteOperator *op = malloc(sizeof *op);
    if (op)
        *op = (TfLiteOperator){(int32_t)code, version, name, user_data};
    return op;
}

TfLiteOperator *TfLiteOperatorCreateWithData(TfLiteBuiltinOperator code, const char *name,
                                             int version, void *user_data) {
    return TfLiteOperatorCreate(code, name, version, user_data);
}

void TfLiteOperatorDelete(TfLiteOperator *op) {
    free(op);
}

TfLiteBuiltinOperator TfLiteOperatorGetBuiltInCode(const TfLiteOperator *op) {
    return op ? (TfLiteBuiltinOperator)op->code : kTfLiteBuiltinCustom;
}

const char *TfLiteOperatorGetCustomName(const TfLiteOperator *op) {
    return op ? op->name : NULL;
}

int TfLiteOperatorGetVersion(const TfLiteOperator *op) {
    return op ? op->version : -1;
}

void *TfLiteOperatorGetUserData(const TfLiteOperator *op) {
    return op ? op->user_data : NULL;
}

// Callbacks ---------------------------------------------------------------------------------------

void TfLiteOperatorSetInit(TfLiteOperator *op, void *(*init)(TfLiteOpaqueContext *context,
                                                             const char *buffer, size_t length)) {
    if (op)
        op->init = init;
}

TfLiteStatus TfLiteOperatorSetInitWithData(TfLiteOperator *op,
                                           void *(*init)(void *user_data,
                                                         TfLiteOpaqueContext *context,
                                                         const char *buffer, size_t length)) {
    if (op)
        op->init_with_data = init;
    return op ? kTfLiteOk : kTfLiteError;
}

void TfLiteOperatorSetFree(TfLiteOperator *op,
                           void (*free_state)(TfLiteOpaqueContext *context, void *state)) {
    if (op)
        op->free = free_state;
}

TfLiteStatus TfLiteOperatorSetFreeWithData(TfLiteOperator *op,
                                           void (*free_state)(void *user_data,
                                                              TfLiteOpaqueContext *context,
                                                              void *state)) {
    if (op)
        op->free_with_data = free_state;
    return op ? kTfLiteOk : kTfLiteError;
}

void TfLiteOperatorSetPrepare(TfLiteOperator *op,
                              TfLiteStatus (*prepare)(TfLiteOpaqueContext *context,
                                                      TfLiteOpaqueNode *node)) {
    if (op)
        op->prepare.plain = prepare;
}

TfLiteStatus TfLiteOperatorSetPrepareWithData(TfLiteOperator *op,
                                              TfLiteStatus (*prepare)(void *user_data,
                                                                      TfLiteOpaqueContext *context,
                                                                      TfLiteOpaqueNode *node)) {
    if (op)
        op->prepare.with_data = prepare;
    return op ? kTfLiteOk : kTfLiteError;
}

void TfLiteOperatorSetInvoke(TfLiteOperator *op,
                             TfLiteStatus (*invoke)(TfLiteOpaqueContext *context,
                                                    TfLiteOpaqueNode *node)) {
    if (op)
        op->invoke.plain = invoke;
}

TfLiteStatus TfLiteOperatorSetInvokeWithData(TfLiteOperator *op,
                                             TfLiteStatus (*invoke)(void *user_data,
                                                                    TfLiteOpaqueContext *context,
                                                                    TfLiteOpaqueNode *node)) {
    if (op)
        op->invoke.with_data = invoke;
    return op ? kTfLiteOk : kTfLiteError;
}

// Without effect ----------------------------------------------------------------------------------

void TfLiteOperatorSetAsyncKernel(TfLiteOperator *op,
                                  TfLiteAsyncKernel *(*kernel)(TfLiteOpaqueContext *context,
                                                               TfLiteOpaqueNode *node)) {
    (void)op, (void)kernel;
}

TfLiteStatus TfLiteOperatorSetAsyncKernelWithData(
    TfLiteOperator *op, TfLiteAsyncKernel *(*kernel)(void *user_data, TfLiteOpaqueContext *context,
                                                     TfLiteOpaqueNode *node)) {
    (void)kernel;
    return op ? kTfLiteOk : kTfLiteError;
}

void TfLiteOperatorSetInplaceOperator(TfLiteOperator *op, uint64_t flags) {
    (void)op, (void)flags;
}
