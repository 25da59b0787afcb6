// A list of named payloads, each of which holds the options of one part of the runtime.

#ifndef LITERT_C_LITERT_OPAQUE_OPTIONS_H_
#define LITERT_C_LITERT_OPAQUE_OPTIONS_H_

#include "litert/c/litert_common.h"

#ifdef __cplusplus
extern "C" {
#endif

// Makes a list of one item, which owns the payload.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtCreateOpaqueOptions(const char *identifier, void *payload,
                                                          void (*free_payload)(void *payload),
                                                          LiteRtOpaqueOptions *options);

// Frees this item and all after it.
LITERT_CAPI_EXPORT void LiteRtDestroyOpaqueOptions(LiteRtOpaqueOptions options);

LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetOpaqueOptionsIdentifier(LiteRtOpaqueOptions options,
                                                                 const char **identifier);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetOpaqueOptionsData(LiteRtOpaqueOptions options,
                                                           void **payload);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtFindOpaqueOptionsData(LiteRtOpaqueOptions options,
                                                            const char *identifier, void **payload);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetNextOpaqueOptions(LiteRtOpaqueOptions *options);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtAppendOpaqueOptions(LiteRtOpaqueOptions *options,
                                                          LiteRtOpaqueOptions appended);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtPopOpaqueOptions(LiteRtOpaqueOptions *options);

#ifdef __cplusplus
}
#endif

#endif
