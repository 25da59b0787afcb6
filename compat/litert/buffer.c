#include "buffer.h"

#include <stdlib.h>
#include <string.h>

#include "support.h"

enum { HOST_ALIGNMENT = LITERT_HOST_MEMORY_BUFFER_ALIGNMENT };

static bool is_dense(const LiteRtLayout *layout) {
    uint64_t stride = 1;
    for (unsigned axis = layout->rank; layout->has_strides && axis--;) {
        if (layout->dimensions[axis] > 1 && layout->strides[axis] != stride)
            return false;
        stride *= (uint64_t)layout->dimensions[axis];
    }
    return true;
}

// Strings fill their buffer. It starts with their count, their offsets and the offset of their end.
static LiteRtStatus check_room_for_strings(const LiteRtLayout *layout, size_t size) {
    size_t count;
    if (LiteRtGetNumLayoutElements(layout, &count) != kLiteRtStatusOk)
        return lrt_fail(NULL, kLiteRtStatusErrorRuntimeFailure,
                        "a buffer cannot have dynamic axes");
    const size_t words = size / sizeof(int32_t);
    if (words < 2 || words - 2 < count)
        return lrt_fail(NULL, kLiteRtStatusErrorRuntimeFailure,
                        "a buffer of %zu bytes is too small for %zu strings", size, count);
    return kLiteRtStatusOk;
}

static LiteRtStatus check_type(const LiteRtRankedTensorType *type, size_t size, size_t *packed) {
    if (type->element_type == kLiteRtElementTypeTfString) {
        *packed = size;
        return check_room_for_strings(&type->layout, size);
    }
    if (!lrt_packed_size(type, packed))
        return lrt_fail(NULL, kLiteRtStatusErrorRuntimeFailure,
                        "a buffer needs a type of fixed size, and no dynamic axes");
    if (!is_dense(&type->layout))
        return lrt_fail(NULL, kLiteRtStatusErrorUnsupported, "a buffer cannot have gaps");
    if (size < *packed)
        return lrt_fail(NULL, kLiteRtStatusErrorRuntimeFailure,
                        "a buffer of %zu bytes is too small for a tensor of %zu", size, *packed);
    return kLiteRtStatusOk;
}

LiteRtStatus LiteRtCreateTensorBufferFromHostMemory(const LiteRtRankedTensorType *type,
                                                    void *address, size_t size,
                                                    LiteRtHostMemoryDeallocator deallocator,
                                                    LiteRtTensorBuffer *buffer) {
    static atomic_size_t serials;
    LRT_REQUIRE(type && address && buffer);
    size_t packed_size;
    LRT_TRY(check_type(type, size, &packed_size));
    if ((uintptr_t)address % HOST_ALIGNMENT)
        return lrt_fail(NULL, kLiteRtStatusErrorRuntimeFailure,
                        "a buffer's memory must be aligned to %d bytes", HOST_ALIGNMENT);
    LiteRtTensorBuffer self = malloc(sizeof *self);
    if (!self)
        return LRT_NO_MEMORY;
    *self = (struct LiteRtTensorBufferT){.serial = atomic_fetch_add(&serials, 1) + 1,
                                         .type = *type,
                                         .data = address,
                                         .size = size,
                                         .packed_size = packed_size,
                                         .allocation = address,
                                         .deallocator = deallocator};
    atomic_init(&self->references, 1);
    *buffer = self;
    return kLiteRtStatusOk;
}

// It uses calloc, so that the pages of a large cache take no memory until they are written.
static LiteRtStatus allocate_buffer(const LiteRtRankedTensorType *type, size_t size,
                                    size_t alignment, LiteRtTensorBuffer *buffer) {
    LRT_REQUIRE(type && buffer);
    uint8_t *allocation = size <= SIZE_MAX - alignment ? calloc(size + alignment, 1) : NULL;
    if (!allocation)
        return LRT_NO_MEMORY;
    uint8_t *aligned = allocation + (alignment - (uintptr_t)allocation % alignment) % alignment;
    const LiteRtStatus status =
        LiteRtCreateTensorBufferFromHostMemory(type, aligned, size, free, buffer);
    if (status == kLiteRtStatusOk)
        (*buffer)->allocation = allocation;
    else
        free(allocation);
    return status;
}

static LiteRtStatus check_kind(LiteRtTensorBufferType kind) {
    if (kind == kLiteRtTensorBufferTypeHostMemory)
        return kLiteRtStatusOk;
    return lrt_fail(NULL, kLiteRtStatusErrorUnsupported,
                    "buffers of type %d are not supported: use host memory", (int)kind);
}

LiteRtStatus LiteRtCreateManagedTensorBuffer(LiteRtEnvironment environment,
                                             LiteRtTensorBufferType kind,
                                             const LiteRtRankedTensorType *type, size_t size,
                                             LiteRtTensorBuffer *buffer) {
    (void)environment;
    LRT_TRY(check_kind(kind));
    return allocate_buffer(type, size, HOST_ALIGNMENT, buffer);
}

LiteRtStatus LiteRtCreateManagedTensorBufferFromRequirements(
    LiteRtEnvironment environment, const LiteRtRankedTensorType *type,
    LiteRtTensorBufferRequirements requirements, LiteRtTensorBuffer *buffer) {
    (void)environment;
    LRT_REQUIRE(type && requirements);
    LRT_TRY(check_kind(requirements->types[0]));
    LiteRtRankedTensorType strided = *type;
    if (requirements->stride_count && requirements->stride_count == (int)type->layout.rank) {
        strided.layout.has_strides = true;
        memcpy(strided.layout.strides, requirements->strides, sizeof requirements->strides);
    }
    const size_t alignment = requirements->alignment;
    return allocate_buffer(&strided, requirements->size,
                           alignment > HOST_ALIGNMENT ? alignment : HOST_ALIGNMENT, buffer);
}

LiteRtStatus LiteRtDuplicateTensorBuffer(LiteRtTensorBuffer buffer) {
    LRT_REQUIRE(buffer);
    atomic_fetch_add(&buffer->references, 1);
    return kLiteRtStatusOk;
}

void LiteRtDestroyTensorBuffer(LiteRtTensorBuffer buffer) {
    if (!buffer || atomic_fetch_sub(&buffer->references, 1) > 1)
        return;
    if (buffer->deallocator)
        buffer->deallocator(buffer->allocation);
    free(buffer);
}

LiteRtStatus LiteRtLockTensorBuffer(LiteRtTensorBuffer buffer, void **address,
                                    LiteRtTensorBufferLockMode mode) {
    (void)mode;
    LRT_REQUIRE(buffer && address);
    if (buffer->is_locked)
        return lrt_fail(NULL, kLiteRtStatusErrorRuntimeFailure, "the buffer is already locked");
    buffer->is_locked = true;
    *address = buffer->data;
    return kLiteRtStatusOk;
}

LiteRtStatus LiteRtUnlockTensorBuffer(LiteRtTensorBuffer buffer) {
    LRT_REQUIRE(buffer);
    if (!buffer->is_locked)
        return lrt_fail(NULL, kLiteRtStatusErrorRuntimeFailure, "the buffer is not locked");
    buffer->is_locked = false;
    return kLiteRtStatusOk;
}

LiteRtStatus LiteRtGetTensorBufferHostMemory(LiteRtTensorBuffer buffer, void **address) {
    LRT_GIVE(buffer, address, buffer->data);
}

LiteRtStatus LiteRtClearTensorBuffer(LiteRtTensorBuffer buffer) {
    LRT_REQUIRE(buffer);
    memset(buffer->data, 0, buffer->size);
    return kLiteRtStatusOk;
}

LiteRtStatus LiteRtGetTensorBufferType(LiteRtTensorBuffer buffer, LiteRtTensorBufferType *kind) {
    LRT_GIVE(buffer, kind, kLiteRtTensorBufferTypeHostMemory);
}

LiteRtStatus LiteRtGetTensorBufferTensorType(LiteRtTensorBuffer buffer,
                                             LiteRtRankedTensorType *type) {
    LRT_GIVE(buffer, type, buffer->type);
}

LiteRtStatus LiteRtGetTensorBufferSize(LiteRtTensorBuffer buffer, size_t *size) {
    LRT_GIVE(buffer, size, buffer->size);
}

LiteRtStatus LiteRtGetTensorBufferPackedSize(LiteRtTensorBuffer buffer, size_t *size) {
    LRT_GIVE(buffer, size, buffer->packed_size);
}

LiteRtStatus LiteRtGetTensorBufferOffset(LiteRtTensorBuffer buffer, size_t *offset) {
    LRT_GIVE(buffer, offset, 0);
}

LiteRtStatus LiteRtHasTensorBufferEvent(LiteRtTensorBuffer buffer, bool *has_event) {
    LRT_GIVE(buffer, has_event, false);
}

LiteRtStatus LiteRtClearTensorBufferEvent(LiteRtTensorBuffer buffer) {
    return buffer ? kLiteRtStatusOk : kLiteRtStatusErrorInvalidArgument;
}
