#include <stdlib.h>
#include <string.h>

#include "buffer.h"
#include "support.h"

LiteRtStatus LiteRtCreateTensorBufferRequirementsWithAlignment(
    int type_count, const LiteRtTensorBufferType *types, size_t size, int stride_count,
    const uint32_t *strides, size_t alignment, LiteRtTensorBufferRequirements *requirements) {
    LRT_REQUIRE(requirements && types && type_count > 0 && type_count <= LRT_MOST_BUFFER_TYPES);
    LRT_REQUIRE(stride_count == 0 ||
                (strides && stride_count > 0 && stride_count <= LITERT_TENSOR_MAX_RANK));
    LRT_REQUIRE(alignment && !(alignment & (alignment - 1)));
    LiteRtTensorBufferRequirements self = malloc(sizeof *self);
    if (!self)
        return LRT_NO_MEMORY;
    *self = (struct LiteRtTensorBufferRequirementsT){.type_count = type_count,
                                                     .stride_count = stride_count,
                                                     .size = size,
                                                     .alignment = alignment};
    memcpy(self->types, types, (size_t)type_count * sizeof *types);
    if (stride_count)
        memcpy(self->strides, strides, (size_t)stride_count * sizeof *strides);
    *requirements = self;
    return kLiteRtStatusOk;
}

LiteRtStatus LiteRtCreateTensorBufferRequirements(int type_count,
                                                  const LiteRtTensorBufferType *types, size_t size,
                                                  int stride_count, const uint32_t *strides,
                                                  LiteRtTensorBufferRequirements *requirements) {
    return LiteRtCreateTensorBufferRequirementsWithAlignment(
        type_count, types, size, stride_count, strides, LITERT_HOST_MEMORY_BUFFER_ALIGNMENT,
        requirements);
}

static bool allows(LiteRtTensorBufferRequirements self, LiteRtTensorBufferType type) {
    for (int i = 0; i < self->type_count; i++) {
        if (self->types[i] == type)
            return true;
    }
    return false;
}

LiteRtStatus LiteRtJoinTensorBufferRequirements(LiteRtTensorBufferRequirements a,
                                                LiteRtTensorBufferRequirements b,
                                                LiteRtTensorBufferRequirements *joined) {
    LRT_REQUIRE(a && b && a->stride_count == b->stride_count &&
                !memcmp(a->strides, b->strides, sizeof a->strides));
    LiteRtTensorBufferType types[LRT_MOST_BUFFER_TYPES];
    int count = 0;
    for (int i = 0; i < a->type_count; i++) {
        if (allows(b, a->types[i]))
            types[count++] = a->types[i];
    }
    LRT_REQUIRE(count);
    return LiteRtCreateTensorBufferRequirementsWithAlignment(
        count, types, a->size > b->size ? a->size : b->size, a->stride_count, a->strides,
        a->alignment > b->alignment ? a->alignment : b->alignment, joined);
}

void LiteRtDestroyTensorBufferRequirements(LiteRtTensorBufferRequirements requirements) {
    free(requirements);
}

LiteRtStatus LiteRtGetNumTensorBufferRequirementsSupportedBufferTypes(
    LiteRtTensorBufferRequirements requirements, int *count) {
    LRT_GIVE(requirements, count, requirements->type_count);
}

LiteRtStatus LiteRtGetTensorBufferRequirementsSupportedTensorBufferType(
    LiteRtTensorBufferRequirements requirements, int index, LiteRtTensorBufferType *type) {
    LRT_GIVE(requirements && index >= 0 && index < requirements->type_count, type,
             requirements->types[index]);
}

LiteRtStatus
LiteRtGetTensorBufferRequirementsBufferSize(LiteRtTensorBufferRequirements requirements,
                                            size_t *size) {
    LRT_GIVE(requirements, size, requirements->size);
}

LiteRtStatus LiteRtGetTensorBufferRequirementsStrides(LiteRtTensorBufferRequirements requirements,
                                                      int *count, const uint32_t **strides) {
    LRT_REQUIRE(requirements && count && strides);
    *count = requirements->stride_count;
    *strides = requirements->strides;
    return kLiteRtStatusOk;
}

LiteRtStatus LiteRtGetTensorBufferRequirementsAlignment(LiteRtTensorBufferRequirements requirements,
                                                        size_t *alignment) {
    LRT_GIVE(requirements, alignment, requirements->alignment);
}
