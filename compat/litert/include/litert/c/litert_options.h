// The options for compiling a model.

#ifndef LITERT_C_LITERT_OPTIONS_H_
#define LITERT_C_LITERT_OPTIONS_H_

#include "litert/c/litert_opaque_options.h"

#ifdef __cplusplus
extern "C" {
#endif

LITERT_CAPI_EXPORT LiteRtStatus LiteRtCreateOptions(LiteRtOptions *options);
LITERT_CAPI_EXPORT void LiteRtDestroyOptions(LiteRtOptions options);

// The set must include the CPU, since Midge has no other accelerator.
LITERT_CAPI_EXPORT LiteRtStatus
LiteRtSetOptionsHardwareAccelerators(LiteRtOptions options, LiteRtHwAcceleratorSet accelerators);
LITERT_CAPI_EXPORT LiteRtStatus
LiteRtGetOptionsHardwareAccelerators(LiteRtOptions options, LiteRtHwAcceleratorSet *accelerators);

// `options` then owns `opaque`.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtAddOpaqueOptions(LiteRtOptions options,
                                                       LiteRtOpaqueOptions opaque);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetOpaqueOptions(LiteRtOptions options,
                                                       LiteRtOpaqueOptions *opaque);

#ifdef __cplusplus
}
#endif

#endif
