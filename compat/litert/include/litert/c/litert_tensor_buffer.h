// The memory of an input or output, which a run uses in place.

#ifndef LITERT_C_LITERT_TENSOR_BUFFER_H_
#define LITERT_C_LITERT_TENSOR_BUFFER_H_

#include "litert/c/litert_model_types.h"
#include "litert/c/litert_tensor_buffer_types.h"

#ifdef __cplusplus
extern "C" {
#endif

// `address` is a multiple of 64. `deallocator` may be NULL.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtCreateTensorBufferFromHostMemory(
    const LiteRtRankedTensorType *type, void *address, size_t size,
    LiteRtHostMemoryDeallocator deallocator, LiteRtTensorBuffer *buffer);

// These allocate the memory, and fill it with zeros.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtCreateManagedTensorBuffer(LiteRtEnvironment environment,
                                                                LiteRtTensorBufferType kind,
                                                                const LiteRtRankedTensorType *type,
                                                                size_t size,
                                                                LiteRtTensorBuffer *buffer);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtCreateManagedTensorBufferFromRequirements(
    LiteRtEnvironment environment, const LiteRtRankedTensorType *type,
    LiteRtTensorBufferRequirements requirements, LiteRtTensorBuffer *buffer);

// Each call to the first needs one more call to the second.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtDuplicateTensorBuffer(LiteRtTensorBuffer buffer);
LITERT_CAPI_EXPORT void LiteRtDestroyTensorBuffer(LiteRtTensorBuffer buffer);

LITERT_CAPI_EXPORT LiteRtStatus LiteRtLockTensorBuffer(LiteRtTensorBuffer buffer, void **address,
                                                       LiteRtTensorBufferLockMode mode);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtUnlockTensorBuffer(LiteRtTensorBuffer buffer);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetTensorBufferHostMemory(LiteRtTensorBuffer buffer,
                                                                void **address);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtClearTensorBuffer(LiteRtTensorBuffer buffer);

LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetTensorBufferType(LiteRtTensorBuffer buffer,
                                                          LiteRtTensorBufferType *kind);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetTensorBufferTensorType(LiteRtTensorBuffer buffer,
                                                                LiteRtRankedTensorType *type);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetTensorBufferSize(LiteRtTensorBuffer buffer, size_t *size);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetTensorBufferPackedSize(LiteRtTensorBuffer buffer,
                                                                size_t *size);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetTensorBufferOffset(LiteRtTensorBuffer buffer,
                                                            size_t *offset);

// A run has always finished when it returns, so no buffer has an event.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtHasTensorBufferEvent(LiteRtTensorBuffer buffer,
                                                           bool *has_event);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtClearTensorBufferEvent(LiteRtTensorBuffer buffer);

#ifdef __cplusplus
}
#endif

#endif
