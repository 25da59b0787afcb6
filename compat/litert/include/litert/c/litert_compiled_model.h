// A model that is ready to run. It serves one thread at a time.

#ifndef LITERT_C_LITERT_COMPILED_MODEL_H_
#define LITERT_C_LITERT_COMPILED_MODEL_H_

#include "litert/c/litert_layout.h"

#ifdef __cplusplus
extern "C" {
#endif

LITERT_CAPI_EXPORT LiteRtStatus LiteRtCreateCompiledModel(LiteRtEnvironment environment,
                                                          LiteRtModel model, LiteRtOptions options,
                                                          LiteRtCompiledModel *compiled);
LITERT_CAPI_EXPORT void LiteRtDestroyCompiledModel(LiteRtCompiledModel compiled);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetCompiledModelEnvironment(LiteRtCompiledModel compiled,
                                                                  LiteRtEnvironment *environment);

// The first is true unless the options chose the reference kernels. The second is false.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtCompiledModelIsFullyAccelerated(LiteRtCompiledModel compiled,
                                                                      bool *answer);
LITERT_CAPI_EXPORT LiteRtStatus
LiteRtCompiledModelIsNonCpuFullyAccelerated(LiteRtCompiledModel compiled, bool *answer);

// The compiled model owns the requirements. Both these and the layouts are for the current shapes.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetCompiledModelInputBufferRequirements(
    LiteRtCompiledModel compiled, LiteRtParamIndex signature, LiteRtParamIndex input,
    LiteRtTensorBufferRequirements *requirements);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetCompiledModelOutputBufferRequirements(
    LiteRtCompiledModel compiled, LiteRtParamIndex signature, LiteRtParamIndex output,
    LiteRtTensorBufferRequirements *requirements);
LITERT_CAPI_EXPORT LiteRtStatus
LiteRtGetCompiledModelInputTensorLayout(LiteRtCompiledModel compiled, LiteRtParamIndex signature,
                                        LiteRtParamIndex input, LiteRtLayout *layout);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetCompiledModelOutputTensorLayouts(
    LiteRtCompiledModel compiled, LiteRtParamIndex signature, size_t count, LiteRtLayout *layouts,
    bool update_allocation);

// The first changes only the axes that are -1 in the model.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtCompiledModelResizeInputTensor(LiteRtCompiledModel compiled,
                                                                     LiteRtParamIndex signature,
                                                                     LiteRtParamIndex input,
                                                                     const int *extents,
                                                                     size_t rank);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtCompiledModelResizeInputTensorNonStrict(
    LiteRtCompiledModel compiled, LiteRtParamIndex signature, LiteRtParamIndex input,
    const int *extents, size_t rank);

// One buffer may be both an input and an output. An input's dynamic axes follow its buffer's shape.
// The other three are the same: they ignore `options`, and set `is_async` to false.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtRunCompiledModel(
    LiteRtCompiledModel compiled, LiteRtParamIndex signature, size_t input_count,
    LiteRtTensorBuffer *inputs, size_t output_count, LiteRtTensorBuffer *outputs);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtRunCompiledModelWithOptions(
    LiteRtCompiledModel compiled, LiteRtParamIndex signature, size_t input_count,
    LiteRtTensorBuffer *inputs, size_t output_count, LiteRtTensorBuffer *outputs,
    LiteRtOptions options);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtRunCompiledModelAsync(
    LiteRtCompiledModel compiled, LiteRtParamIndex signature, size_t input_count,
    LiteRtTensorBuffer *inputs, size_t output_count, LiteRtTensorBuffer *outputs, bool *is_async);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtRunCompiledModelAsyncWithOptions(
    LiteRtCompiledModel compiled, LiteRtParamIndex signature, size_t input_count,
    LiteRtTensorBuffer *inputs, size_t output_count, LiteRtTensorBuffer *outputs, bool *is_async,
    LiteRtOptions options);

// A run calls `is_cancelled` after each step, and stops if it returns true.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtSetCompiledModelCancellationFunction(
    LiteRtCompiledModel compiled, void *data, bool (*is_cancelled)(void *data));

// The profiler is NULL unless the runtime options enable profiling. The compiled model owns it.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtCompiledModelGetProfiler(LiteRtCompiledModel compiled,
                                                               LiteRtProfiler *profiler);

// The last two need kLiteRtErrorReporterModeBuffer. The caller frees `messages` with free.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtCompiledModelReportError(LiteRtCompiledModel compiled,
                                                               const char *format, ...);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtCompiledModelGetErrorMessages(LiteRtCompiledModel compiled,
                                                                    char **messages);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtCompiledModelClearErrors(LiteRtCompiledModel compiled);

#ifdef __cplusplus
}
#endif

#endif
