#include "runtime/store.h"

enum { EVICTION_BYTES = 1 << 20 }; // Of constants, between one eviction and the next.

typedef struct entry {
    struct entry *next; // With the same source.
    uint32_t subgraph;
    midge_recipe recipe; // Its argument is stale, and no part of the key.
    void *constant;
} entry;

typedef struct {
    midge_store base;
    midge_monitor *monitor;
    midge_memory memory;
    midge_list by_source; // Of entry pointers. Sources are small numbers, so they need no hash.
    size_t constant_bytes;
    midge_mapping source;
} store;

static entry **find_list(store *self, uint32_t source) {
    while (self->by_source.count <= source) {
        entry **list =
            midge_list_grow(&self->by_source, &self->memory, MIDGE_LASTING, sizeof(entry *));
        if (!list)
            return NULL;
        *list = NULL;
    }
    return (entry **)self->by_source.items + source;
}

static bool matches(const entry *item, uint32_t subgraph, const midge_recipe *recipe) {
    return item->subgraph == subgraph && item->recipe.fill == recipe->fill &&
           item->recipe.variant == recipe->variant && item->recipe.bytes == recipe->bytes;
}

static midge_status get_locked(store *self, midge_node *node, uint32_t source,
                               const midge_recipe *recipe, void **constant) {
    const uint32_t subgraph = node->graph->file.index;
    entry **list = find_list(self, source);
    if (!list)
        return MIDGE_ERROR_MEMORY;
    for (const entry *item = *list; item; item = item->next) {
        if (matches(item, subgraph, recipe)) {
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
    *item = (entry){*list, subgraph, *recipe, *constant};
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
    const midge_status status = get_locked(self, node, source, recipe, constant);
    midge_monitor_unlock(self->monitor);
    return status;
}

midge_store *midge_store_create(void) {
    midge_monitor *monitor = midge_monitor_create();
    store *self = monitor ? midge_os_heap.allocate(sizeof *self) : NULL;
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
    midge_os_heap.release(self);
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
