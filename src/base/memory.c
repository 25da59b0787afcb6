#include "base/memory.h"

#include <string.h>

// Sits MIDGE_HEAP_ALIGNMENT bytes before each allocation on the heap.
struct midge_block {
    struct midge_block *older;
    size_t used_before;
};

midge_memory midge_memory_on_heap(const midge_heap *heap) {
    return (midge_memory){.heap = heap, .capacity = SIZE_MAX / 2};
}

midge_memory midge_memory_in_buffer(void *buffer, size_t size) {
    // Steps address the buffer with 32-bit offsets.
    const size_t capacity = MIDGE_MIN(size, UINT32_MAX);
    return (midge_memory){
        .buffer = buffer,
        .capacity = capacity - capacity % MIDGE_BUFFER_ALIGNMENT,
    };
}

static void *allocate_block(midge_memory *memory, midge_lifetime lifetime, size_t size) {
    struct midge_block *block = memory->heap->allocate(memory->heap, MIDGE_HEAP_ALIGNMENT + size);
    if (!block)
        return NULL;
    *block = (struct midge_block){memory->newest[lifetime], memory->used[lifetime]};
    memory->newest[lifetime] = block;
    memory->used[lifetime] += MIDGE_HEAP_ALIGNMENT + size;
    return (uint8_t *)block + MIDGE_HEAP_ALIGNMENT;
}

void *midge_allocate(midge_memory *memory, midge_lifetime lifetime, size_t count,
                     size_t item_size) {
    const size_t used = memory->used[MIDGE_LASTING] + memory->used[MIDGE_TEMPORARY];
    if (item_size && count > (SIZE_MAX - MIDGE_BUFFER_ALIGNMENT - used) / item_size) {
        memory->peak = SIZE_MAX;
        return NULL;
    }
    const size_t size = midge_round_up(count * item_size, MIDGE_BUFFER_ALIGNMENT);
    memory->peak = MIDGE_MAX(memory->peak, used + size);
    if (used + size > memory->capacity)
        return NULL;
    if (memory->heap)
        return allocate_block(memory, lifetime, count * item_size);

    memory->used[lifetime] += size;
    if (lifetime == MIDGE_LASTING)
        return memory->buffer + memory->used[lifetime] - size;
    return memory->buffer + memory->capacity - memory->used[lifetime];
}

bool midge_add_cleanup(midge_memory *memory, void (*function)(void *), void *argument) {
    const size_t used = memory->used[MIDGE_LASTING];
    midge_cleanup *cleanup = midge_allocate(memory, MIDGE_LASTING, 1, sizeof *cleanup);
    if (!cleanup)
        return false;
    *cleanup = (midge_cleanup){
        .older = memory->cleanups, .function = function, .argument = argument, .used_before = used};
    memory->cleanups = cleanup;
    return true;
}

void midge_clean_up(midge_cleanup **newest, size_t mark) {
    for (; *newest && (*newest)->used_before >= mark; *newest = (*newest)->older)
        (*newest)->function((*newest)->argument);
}

void midge_memory_rewind(midge_memory *memory, midge_lifetime lifetime, size_t mark) {
    if (lifetime == MIDGE_LASTING)
        midge_clean_up(&memory->cleanups, mark);
    while (memory->newest[lifetime] && memory->newest[lifetime]->used_before >= mark) {
        struct midge_block *block = memory->newest[lifetime];
        memory->newest[lifetime] = block->older;
        const size_t size = memory->used[lifetime] - block->used_before;
        memory->used[lifetime] = block->used_before;
        memory->heap->release(memory->heap, block, size);
    }
    memory->used[lifetime] = mark;
}

void midge_memory_release(midge_memory *memory) {
    midge_memory_rewind(memory, MIDGE_LASTING, 0);
    midge_memory_rewind(memory, MIDGE_TEMPORARY, 0);
}

bool midge_list_reserve(midge_list *list, midge_memory *memory, midge_lifetime lifetime,
                        uint32_t capacity, size_t item_size) {
    void *items = midge_allocate(memory, lifetime, capacity, item_size);
    if (!items)
        return false;
    if (list->count)
        memcpy(items, list->items, list->count * item_size);
    list->items = items;
    list->capacity = capacity;
    return true;
}

void *midge_list_grow(midge_list *list, midge_memory *memory, midge_lifetime lifetime,
                      size_t item_size) {
    if (list->count == list->capacity &&
        !midge_list_reserve(list, memory, lifetime, 2 * list->count + 1, item_size))
        return NULL;
    return (uint8_t *)list->items + list->count++ * item_size;
}
