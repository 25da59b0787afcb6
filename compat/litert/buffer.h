// Tensor buffers, and the requirements that they are made from.

#ifndef MIDGE_LITERT_BUFFER_H
#define MIDGE_LITERT_BUFFER_H

#include <stdatomic.h>

#include "litert/c/litert_tensor_buffer.h"
#include "litert/c/litert_tensor_buffer_requirements.h"

struct LiteRtTensorBufferT {
    // No two buffers have the same, even if one is made at the address of another that was freed.
    size_t serial;
    atomic_uint references;
    LiteRtRankedTensorType type;
    void *data;
    size_t size;
    size_t packed_size;
    void *allocation;                        // What `deallocator` takes.
    LiteRtHostMemoryDeallocator deallocator; // May be NULL.
    bool is_locked;
};

enum { LRT_MOST_BUFFER_TYPES = 64 };

struct LiteRtTensorBufferRequirementsT {
    LiteRtTensorBufferType types[LRT_MOST_BUFFER_TYPES];
    int type_count;
    uint32_t strides[LITERT_TENSOR_MAX_RANK];
    int stride_count;
    size_t size;
    size_t alignment;
};

#endif
