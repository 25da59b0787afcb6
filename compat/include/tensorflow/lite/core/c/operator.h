// TfLiteOperator: a custom operator or a delegate's kernel, written with the opaque API.

#ifndef TENSORFLOW_LITE_CORE_C_OPERATOR_H_
#define TENSORFLOW_LITE_CORE_C_OPERATOR_H_

#include <stdlib.h>

#include "tensorflow/lite/builtin_ops.h"
#include "tensorflow/lite/core/async/c/types.h"
#include "tensorflow/lite/core/c/c_api_types.h"

#ifdef __cplusplus
extern "C" {
#endif

// `name` is NULL for a builtin operator. It is not copied. The callbacks that are set "WithData"
// get `user_data` as their first argument.
TFL_CAPI_EXPORT TfLiteOperator *TfLiteOperatorCreate(TfLiteBuiltinOperator code, const char *name,
                                                     int version, void *user_data);
TFL_CAPI_EXPORT void TfLiteOperatorDelete(TfLiteOperator *op);

// TensorFlow 2.17's name for TfLiteOperatorCreate.
TFL_CAPI_EXPORT TfLiteOperator *TfLiteOperatorCreateWithData(TfLiteBuiltinOperator code,
                                                             const char *name, int version,
                                                             void *user_data);

TFL_CAPI_EXPORT TfLiteBuiltinOperator TfLiteOperatorGetBuiltInCode(const TfLiteOperator *op);
TFL_CAPI_EXPORT const char *TfLiteOperatorGetCustomName(const TfLiteOperator *op);
TFL_CAPI_EXPORT int TfLiteOperatorGetVersion(const TfLiteOperator *op);
TFL_CAPI_EXPORT void *TfLiteOperatorGetUserData(const TfLiteOperator *op);

// Callbacks. If both forms of one are set, only the form with data is called.

// Called once for each node, with its options. The result is the node's state, which
// TfLiteOpaqueNodeGetUserData returns.
TFL_CAPI_EXPORT void TfLiteOperatorSetInit(TfLiteOperator *op,
                                           void *(*init)(TfLiteOpaqueContext *context,
                                                         const char *buffer, size_t length));
TFL_CAPI_EXPORT TfLiteStatus TfLiteOperatorSetInitWithData(
    TfLiteOperator *op, void *(*init)(void *user_data, TfLiteOpaqueContext *context,
                                      const char *buffer, size_t length));

// Called for each node whose state is not NULL.
TFL_CAPI_EXPORT void TfLiteOperatorSetFree(TfLiteOperator *op,
                                           void (*free_state)(TfLiteOpaqueContext *context,
                                                              void *state));
TFL_CAPI_EXPORT TfLiteStatus TfLiteOperatorSetFreeWithData(
    TfLiteOperator *op,
    void (*free_state)(void *user_data, TfLiteOpaqueContext *context, void *state));

// Called before the first invoke, and again after a resize. It gives the outputs their shapes.
TFL_CAPI_EXPORT void TfLiteOperatorSetPrepare(TfLiteOperator *op,
                                              TfLiteStatus (*prepare)(TfLiteOpaqueContext *context,
                                                                      TfLiteOpaqueNode *node));
TFL_CAPI_EXPORT TfLiteStatus TfLiteOperatorSetPrepareWithData(
    TfLiteOperator *op,
    TfLiteStatus (*prepare)(void *user_data, TfLiteOpaqueContext *context, TfLiteOpaqueNode *node));

TFL_CAPI_EXPORT void TfLiteOperatorSetInvoke(TfLiteOperator *op,
                                             TfLiteStatus (*invoke)(TfLiteOpaqueContext *context,
                                                                    TfLiteOpaqueNode *node));
TFL_CAPI_EXPORT TfLiteStatus TfLiteOperatorSetInvokeWithData(
    TfLiteOperator *op,
    TfLiteStatus (*invoke)(void *user_data, TfLiteOpaqueContext *context, TfLiteOpaqueNode *node));

// These have no effect. Midge always calls `invoke`, and never lets an output overwrite an input.
TFL_CAPI_EXPORT void TfLiteOperatorSetAsyncKernel(
    TfLiteOperator *op,
    TfLiteAsyncKernel *(*kernel)(TfLiteOpaqueContext *context, TfLiteOpaqueNode *node));
TFL_CAPI_EXPORT TfLiteStatus TfLiteOperatorSetAsyncKernelWithData(
    TfLiteOperator *op, TfLiteAsyncKernel *(*kernel)(void *user_data, TfLiteOpaqueContext *context,
                                                     TfLiteOpaqueNode *node));
TFL_CAPI_EXPORT void TfLiteOperatorSetInplaceOperator(TfLiteOperator *op, uint64_t flags);

#ifdef __cplusplus
}
#endif

#endif
