// The core's only source of memory: two stacks, on the heap or at the two ends of a caller's
// buffer.
//
//     | lasting -->                        <-- temporary |    while planning
//     | lasting    |                       | activations |    afterwards

#ifndef MIDGE_BASE_MEMORY_H
#define MIDGE_BASE_MEMORY_H

#include "base/common.h"

enum {
    MIDGE_BUFFER_ALIGNMENT = 8, // Enough for every element type.
    MIDGE_NPU_ALIGNMENT = 16,
    MIDGE_HEAP_ALIGNMENT = 64, // A cache line.
};

typedef struct midge_heap {
    // Aligned to MIDGE_HEAP_ALIGNMENT. NULL when exhausted.
    void *(*allocate)(const struct midge_heap *self, size_t size);
    void (*release)(const struct midge_heap *self, void *block, size_t size);
} midge_heap;

typedef enum midge_lifetime {
    MIDGE_LASTING,   // Needed to run.
    MIDGE_TEMPORARY, // Needed to plan.
} midge_lifetime;

typedef struct midge_memory {
    const midge_heap *heap; // NULL in a caller's buffer.
    struct midge_block *newest[2];
    struct midge_cleanup *cleanups; // A list, newest first.
    uint8_t *buffer;
    size_t capacity;
    size_t used[2];  // By lifetime.
    size_t peak;     // The most that was ever wanted at once, even if it was refused.
    bool is_for_npu; // A custom operator has `is_npu`.
} midge_memory;

midge_memory midge_memory_on_heap(const midge_heap *heap);

// `buffer` is aligned to MIDGE_BUFFER_ALIGNMENT.
midge_memory midge_memory_in_buffer(void *buffer, size_t size);

// The alignment of activations.
static inline size_t midge_memory_alignment(const midge_memory *memory) {
    if (memory->heap)
        return MIDGE_HEAP_ALIGNMENT;
    return memory->is_for_npu ? MIDGE_NPU_ALIGNMENT : MIDGE_BUFFER_ALIGNMENT;
}

// Allocates `count` uninitialised items. Returns NULL if out of memory. The caller then returns
// MIDGE_ERROR_MEMORY, and the public API function writes the error's message.
void *midge_allocate(midge_memory *memory, midge_lifetime lifetime, size_t count, size_t item_size);

// Frees what was allocated since `memory->used[lifetime]` had the value `mark`.
void midge_memory_rewind(midge_memory *memory, midge_lifetime lifetime, size_t mark);

// Frees all that was allocated.
void midge_memory_release(midge_memory *memory);

typedef struct midge_cleanup {
    MIDGE_WIDE(struct midge_cleanup *, older);
    union {
        void (*function)(void *argument);
        _Alignas(8) uint64_t function_width;
    };
    MIDGE_WIDE(void *, argument);
    _Alignas(8) uint64_t used_before;
} midge_cleanup;

// Arranges for `function` to be called when the lasting memory is rewound to its current level or
// below.
bool midge_add_cleanup(midge_memory *memory, void (*function)(void *), void *argument);

// Runs the cleanups that were added at `mark` or after, newest first.
void midge_clean_up(midge_cleanup **newest, size_t mark);

// An array that grows by doubling. The arrays that it outgrows stay until their stack is rewound.
typedef struct midge_list {
    void *items;
    uint32_t count;
    uint32_t capacity;
} midge_list;

bool midge_list_reserve(midge_list *list, midge_memory *memory, midge_lifetime lifetime,
                        uint32_t capacity, size_t item_size);

// Returns the new last item, or NULL.
void *midge_list_grow(midge_list *list, midge_memory *memory, midge_lifetime lifetime,
                      size_t item_size);

#endif
