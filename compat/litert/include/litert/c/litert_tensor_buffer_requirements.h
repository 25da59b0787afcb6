// What a buffer must be like to hold an input or output.

#ifndef LITERT_C_LITERT_TENSOR_BUFFER_REQUIREMENTS_H_
#define LITERT_C_LITERT_TENSOR_BUFFER_REQUIREMENTS_H_

#include "litert/c/litert_tensor_buffer_types.h"

#ifdef __cplusplus
extern "C" {
#endif

LITERT_CAPI_EXPORT LiteRtStatus LiteRtCreateTensorBufferRequirements(
    int type_count, const LiteRtTensorBufferType *types, size_t size, int stride_count,
    const uint32_t *strides, LiteRtTensorBufferRequirements *requirements);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtCreateTensorBufferRequirementsWithAlignment(
    int type_count, const LiteRtTensorBufferType *types, size_t size, int stride_count,
    const uint32_t *strides, size_t alignment, LiteRtTensorBufferRequirements *requirements);

// Makes the requirements of a buffer that suits both `a` and `b`.
LITERT_CAPI_EXPORT LiteRtStatus LiteRtJoinTensorBufferRequirements(
    LiteRtTensorBufferRequirements a, LiteRtTensorBufferRequirements b,
    LiteRtTensorBufferRequirements *joined);

// Not for the requirements that a compiled model gives, which it owns.
LITERT_CAPI_EXPORT void
LiteRtDestroyTensorBufferRequirements(LiteRtTensorBufferRequirements requirements);

LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetNumTensorBufferRequirementsSupportedBufferTypes(
    LiteRtTensorBufferRequirements requirements, int *count);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetTensorBufferRequirementsSupportedTensorBufferType(
    LiteRtTensorBufferRequirements requirements, int index, LiteRtTensorBufferType *type);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetTensorBufferRequirementsBufferSize(
    LiteRtTensorBufferRequirements requirements, size_t *size);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetTensorBufferRequirementsStrides(
    LiteRtTensorBufferRequirements requirements, int *count, const uint32_t **strides);
LITERT_CAPI_EXPORT LiteRtStatus LiteRtGetTensorBufferRequirementsAlignment(
    LiteRtTensorBufferRequirements requirements, size_t *alignment);

#ifdef __cplusplus
}
#endif

#endif
