#include "unsupported.h"

#include "support.h"

static LiteRtStatus refuse(const char *name) {
    return lrt_fail(NULL, kLiteRtStatusErrorUnsupported, "%s is not supported", name);
}

#define UNSUPPORTED(name)                                                                          \
    LiteRtStatus name(void) {                                                                      \
        return refuse(#name);                                                                      \
    }
#include "unsupported.def"

// In LiteRT these point to the accelerators that are linked in.
LITERT_CAPI_EXPORT const void *LiteRtRegisterStaticLinkedAcceleratorWebNn;
LITERT_CAPI_EXPORT const void *LiteRtStaticLinkedAcceleratorCpuDef;
LITERT_CAPI_EXPORT const void *LiteRtStaticLinkedAcceleratorGpuDef;
LITERT_CAPI_EXPORT const void *LiteRtStaticLinkedDispatchGetApi;
