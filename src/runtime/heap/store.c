#include "runtime/heap/store.h"

#include <string.h>

enum { EVICTION_BYTES = 1 << 20 }; // Of constants, between one eviction and the next.

typedef struct entry {
    struct entry *next;  // With the same source.
    midge_recipe recipe; // Its argument is stale, and no part of the key.
    void *constant;
} entry;

typedef struct {
    midge_store base;
    midge_monitor *monitor;
    midge_memory memory;
    // For each subgraph, a list with the first entry of each source. Both are small numbers, so
    // they need no hash.
    midge_list by_subgraph;
    size_t constant_bytes;
    midge_mapping source;
} store;

// Returns an item of a list, after adding cleared ones up to it.
static void *item_at(store *self, midge_list *list, uint32_t index, size_t item_size) {
    while (list->count <= index) {
        void *item = midge_list_grow(list, &self->memory, MIDGE_LASTING, item_size);
        if (!item)
            return NULL;
        memset(item, 0, item_size);
    }
    return (uint8_t *)list->items + index * item_size;
}

static entry **find_list(store *self, uint32_t subgraph, uint32_t source) {
    midge_list *by_source = item_at(self, &self->by_subgraph, subgraph, sizeof *by_source);
    return by_source ? item_at(self, by_source, source, sizeof(entry *)) : NULL;
}

static bool same_recipe(const midge_recipe *a, const midge_recipe *b) {
    return a->fill == b->fill && a->variant == b->variant && a->bytes == b->bytes;
}

static midge_status get_locked(store *self, midge_node *node, uint32_t source,
                               const midge_recipe *recipe, void **constant) {
    entry **list = find_list(self, node->graph->file.index, source);
    if (!list)
        return MIDGE_ERROR_MEMORY;
    for (const entry *item = *list; item; item = item->next) {
        if (same_recipe(&item->recipe, recipe)) {
            *constant = item->constant;
            return MIDGE_OK;
        }
    }

    const size_t mark = self->memory.used[MIDGE_LASTING];
    entry *item = midge_allocate(&self->memory, MIDGE_LASTING, 1, sizeof *item);
    *constant = midge_allocate(&self->memory, MIDGE_LASTING, recipe->bytes, 1);
    const midge_status status =
        item && *constant ? recipe->fill(node, recipe, *constant) : MIDGE_ERROR_MEMORY;
    if (status != MIDGE_OK) {
        midge_memory_rewind(&self->memory, MIDGE_LASTING, mark);
        return status;
    }
    *item = (entry){*list, *recipe, *constant};
    *list = item;
    if (self->constant_bytes % EVICTION_BYTES + recipe->bytes >= EVICTION_BYTES)
        midge_os_evict(self->source);
    self->constant_bytes += recipe->bytes;
    return MIDGE_OK;
}

static midge_status get(midge_store *handle, midge_node *node, uint32_t source,
                        const midge_recipe *recipe, void **constant) {
    store *self = (store *)handle;
    midge_monitor_lock(self->monitor);
    self->memory.heap = node->graph->memory->heap; // A budget, whose blocks are the system's.
    const midge_status status = get_locked(self, node, source, recipe, constant);
    self->memory.heap = &midge_os_heap;
    midge_monitor_unlock(self->monitor);
    return status;
}

midge_store *midge_store_create(void) {
    midge_monitor *monitor = midge_monitor_create();
    store *self = monitor ? midge_os_allocate(sizeof *self) : NULL;
    if (!self) {
        midge_monitor_free(monitor);
        return NULL;
    }
    *self =
        (store){.base = {get}, .monitor = monitor, .memory = midge_memory_on_heap(&midge_os_heap)};
    return &self->base;
}

void midge_store_free(midge_store *handle) {
    store *self = (store *)handle;
    if (!self)
        return;
    midge_memory_rewind(&self->memory, MIDGE_LASTING, 0);
    midge_monitor_free(self->monitor);
    midge_os_release(self);
}

void midge_store_set_source(midge_store *handle, midge_mapping file) {
    ((store *)handle)->source = file;
}

size_t midge_store_bytes(midge_store *handle) {
    const store *self = (const store *)handle;
    midge_monitor_lock(self->monitor);
    const size_t bytes = self->constant_bytes;
    midge_monitor_unlock(self->monitor);
    return bytes;
}
