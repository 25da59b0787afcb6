// Listing an environment's accelerators. Midge has one, for the CPU.

#ifndef LITERT_C_INTERNAL_LITERT_ACCELERATOR_H_
#define LITERT_C_INTERNAL_LITERT_ACCELERATOR_H_

#include "litert/c/litert_common.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct LiteRtAcceleratorT *LiteRtAccelerator;
typedef const struct LiteRtAcceleratorT *LiteRtAcceleratorConst;

LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetNumAccelerators(LiteRtEnvironment environment,
                                                         LiteRtParamIndex *count);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetAccelerator(LiteRtEnvironment environment,
                                                     LiteRtParamIndex index,
                                                     LiteRtAccelerator *accelerator);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetAcceleratorName(LiteRtAcceleratorConst accelerator,
                                                         const char **name);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetAcceleratorHardwareSupport(
    LiteRtAcceleratorConst accelerator, LiteRtHwAcceleratorSet *hardware);

#ifdef __cplusplus
}
#endif

#endif
