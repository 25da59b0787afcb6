// Writes the payload that sets a compiled model's threads and kernels.

#ifndef LITERT_C_OPTIONS_LITERT_CPU_OPTIONS_H_
#define LITERT_C_OPTIONS_LITERT_CPU_OPTIONS_H_

#include "litert/c/litert_common.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct LrtCpuOptions LrtCpuOptions;

// Reference is Midge's reference back end, and the others are its fastest kernels.
typedef enum LiteRtCpuKernelMode {
    kLiteRtCpuKernelModeDelegate = 0,
    kLiteRtCpuKernelModeXnnpack = 0,
    kLiteRtCpuKernelModeReference = 1,
    kLiteRtCpuKernelModeBuiltin = 2,
} LiteRtCpuKernelMode;

LITERT_CAPI_EXPORT LiteRtStatus LrtCreateCpuOptions(LrtCpuOptions **options);
LITERT_CAPI_EXPORT void LrtDestroyCpuOptions(LrtCpuOptions *options);
LITERT_CAPI_EXPORT LiteRtStatus LrtSetCpuOptionsNumThread(LrtCpuOptions *options, int threads);
LITERT_CAPI_EXPORT LiteRtStatus LrtSetCpuOptionsKernelMode(LrtCpuOptions *options,
                                                           LiteRtCpuKernelMode mode);

// Gives the first three arguments of LiteRtCreateOpaqueOptions.
LITERT_CAPI_EXPORT LiteRtStatus LrtGetOpaqueCpuOptionsData(const LrtCpuOptions *options,
                                                           const char **identifier, void **payload,
                                                           void (**free_payload)(void *));

#ifdef __cplusplus
}
#endif

#endif
