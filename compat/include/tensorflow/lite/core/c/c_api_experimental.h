// The rest of TensorFlow Lite's C API, as Midge provides it.

#ifndef TENSORFLOW_LITE_CORE_C_C_API_EXPERIMENTAL_H_
#define TENSORFLOW_LITE_CORE_C_C_API_EXPERIMENTAL_H_

#include "tensorflow/lite/core/c/c_api.h"
#include "tensorflow/lite/core/c/common.h"

#ifdef __cplusplus
extern "C" {
#endif

// Operators. They take the place of Midge's own. --------------------------------------------------

TFL_CAPI_EXPORT void TfLiteInterpreterOptionsAddBuiltinOp(TfLiteInterpreterOptions *options,
                                                          TfLiteBuiltinOperator code,
                                                          const TfLiteRegistration *registration,
                                                          int32_t min_version, int32_t max_version);
TFL_CAPI_EXPORT void TfLiteInterpreterOptionsAddCustomOp(TfLiteInterpreterOptions *options,
                                                         const char *name,
                                                         const TfLiteRegistration *registration,
                                                         int32_t min_version, int32_t max_version);
TFL_CAPI_EXPORT void TfLiteInterpreterOptionsSetOpResolver(
    TfLiteInterpreterOptions *options,
    const TfLiteRegistration *(*find_builtin)(void *user_data, TfLiteBuiltinOperator code,
                                              int version),
    const TfLiteRegistration *(*find_custom)(void *user_data, const char *name, int version),
    void *user_data);
TFL_CAPI_EXPORT void TfLiteInterpreterOptionsSetOpResolverV1(
    TfLiteInterpreterOptions *options,
    const TfLiteRegistration_V1 *(*find_builtin)(void *user_data, TfLiteBuiltinOperator code,
                                                 int version),
    const TfLiteRegistration_V1 *(*find_custom)(void *user_data, const char *name, int version),
    void *user_data);
TFL_CAPI_EXPORT void TfLiteInterpreterOptionsSetOpResolverV2(
    TfLiteInterpreterOptions *options,
    const TfLiteRegistration_V2 *(*find_builtin)(void *user_data, TfLiteBuiltinOperator code,
                                                 int version),
    const TfLiteRegistration_V2 *(*find_custom)(void *user_data, const char *name, int version),
    void *user_data);
TFL_CAPI_EXPORT void TfLiteInterpreterOptionsSetOpResolverV3(
    TfLiteInterpreterOptions *options,
    const TfLiteRegistration_V3 *(*find_builtin)(void *user_data, TfLiteBuiltinOperator code,
                                                 int version),
    const TfLiteRegistration_V3 *(*find_custom)(void *user_data, const char *name, int version),
    void *user_data);

TFL_CAPI_EXPORT void TfLiteInterpreterOptionsSetOpResolverExternal(
    TfLiteInterpreterOptions *options,
    const TfLiteOperator *(*find_builtin)(void *user_data, int code, int version),
    const TfLiteOperator *(*find_custom)(void *user_data, const char *name, int version),
    void *user_data);
TFL_CAPI_EXPORT void TfLiteInterpreterOptionsSetOpResolverExternalWithFallback(
    TfLiteInterpreterOptions *options,
    const TfLiteOperator *(*find_builtin_operator)(void *user_data, int code, int version),
    const TfLiteOperator *(*find_custom_operator)(void *user_data, const char *name, int version),
    const TfLiteRegistration *(*find_builtin)(void *user_data, TfLiteBuiltinOperator code,
                                              int version),
    const TfLiteRegistration *(*find_custom)(void *user_data, const char *name, int version),
    void *user_data);

// Creates an interpreter that has only the operators registered in the options.
TFL_CAPI_EXPORT TfLiteInterpreter *
TfLiteInterpreterCreateWithSelectedOps(const TfLiteModel *model,
                                       const TfLiteInterpreterOptions *options);

// Tensors and state -------------------------------------------------------------------------------

TFL_CAPI_EXPORT TfLiteStatus TfLiteInterpreterResetVariableTensors(TfLiteInterpreter *interpreter);
TFL_CAPI_EXPORT int32_t
TfLiteInterpreterGetVariableTensorCount(const TfLiteInterpreter *interpreter);
TFL_CAPI_EXPORT TfLiteTensor *
TfLiteInterpreterGetVariableTensor(const TfLiteInterpreter *interpreter, int32_t position);
TFL_CAPI_EXPORT int32_t TfLiteInterpreterGetInputTensorIndex(const TfLiteInterpreter *interpreter,
                                                             int32_t position);
TFL_CAPI_EXPORT int32_t TfLiteInterpreterGetOutputTensorIndex(const TfLiteInterpreter *interpreter,
                                                              int32_t position);

// Only for inputs and outputs. The memory is used in place where it can be bound, and otherwise
// each invoke copies it.
TFL_CAPI_EXPORT TfLiteStatus TfLiteInterpreterSetCustomAllocationForTensor(
    TfLiteInterpreter *interpreter, int index, const TfLiteCustomAllocation *allocation,
    int64_t flags);

TFL_CAPI_EXPORT TfLiteStatus TfLiteSignatureRunnerCancel(TfLiteSignatureRunner *runner);

// Delegates ---------------------------------------------------------------------------------------

TFL_CAPI_EXPORT TfLiteStatus TfLiteInterpreterModifyGraphWithDelegate(
    const TfLiteInterpreter *interpreter, TfLiteDelegate *delegate);

// Only for inputs and outputs. Each invoke copies their data through the delegate.
TFL_CAPI_EXPORT TfLiteStatus TfLiteInterpreterSetBufferHandle(TfLiteInterpreter *interpreter,
                                                              TfLiteTensor *tensor,
                                                              TfLiteBufferHandle handle,
                                                              TfLiteOpaqueDelegate *delegate);
TFL_CAPI_EXPORT TfLiteStatus TfLiteInterpreterGetBufferHandle(TfLiteInterpreter *interpreter,
                                                              int index, TfLiteBufferHandle *handle,
                                                              TfLiteOpaqueDelegate **delegate);
TFL_CAPI_EXPORT TfLiteStatus
TfLiteInterpreterEnsureTensorDataIsReadable(TfLiteInterpreter *interpreter, int index);

// These have no effect. Outputs are always readable, and Midge always falls back.
struct TfLiteTelemetryProfilerStruct;
TFL_CAPI_EXPORT void TfLiteSetAllowBufferHandleOutput(const TfLiteInterpreter *interpreter,
                                                      bool allow);
TFL_CAPI_EXPORT void
TfLiteInterpreterOptionsSetEnableDelegateFallback(TfLiteInterpreterOptions *options, bool enable);
TFL_CAPI_EXPORT void TfLiteInterpreterOptionsSetUseNNAPI(TfLiteInterpreterOptions *options,
                                                         bool enable);
TFL_CAPI_EXPORT void
TfLiteInterpreterOptionsSetTelemetryProfiler(TfLiteInterpreterOptions *options,
                                             struct TfLiteTelemetryProfilerStruct *profiler);

#ifdef __cplusplus
}
#endif

#endif
