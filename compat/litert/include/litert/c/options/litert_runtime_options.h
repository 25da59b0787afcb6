// Writes the payload that turns on a compiled model's profiler and its buffer of messages.

#ifndef LITERT_C_OPTIONS_LITERT_RUNTIME_OPTIONS_H_
#define LITERT_C_OPTIONS_LITERT_RUNTIME_OPTIONS_H_

#include "litert/c/litert_common.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct LrtRuntimeOptions LrtRuntimeOptions;

LITERT_CAPI_EXPORT LiteRtStatus LrtCreateRuntimeOptions(LrtRuntimeOptions **options);
LITERT_CAPI_EXPORT void LrtDestroyRuntimeOptions(LrtRuntimeOptions *options);
LITERT_CAPI_EXPORT LiteRtStatus LrtSetRuntimeOptionsEnableProfiling(LrtRuntimeOptions *options,
                                                                    bool enable);
LITERT_CAPI_EXPORT LiteRtStatus LrtSetRuntimeOptionsErrorReporterMode(LrtRuntimeOptions *options,
                                                                      LiteRtErrorReporterMode mode);

// Gives the first three arguments of LiteRtCreateOpaqueOptions.
LITERT_CAPI_EXPORT LiteRtStatus LrtGetOpaqueRuntimeOptionsData(const LrtRuntimeOptions *options,
                                                               const char **identifier,
                                                               void **payload,
                                                               void (**free_payload)(void *));

#ifdef __cplusplus
}
#endif

#endif
