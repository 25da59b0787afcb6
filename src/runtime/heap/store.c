#include "runtime/heap/store.h"

#include <string.h>

#include "base/fingerprint.h"
#include "runtime/heap/budget.h"
#include "runtime/heap/store_key.h"

enum {
    // The file's mapped pages are evicted each time that the constants grow by this share of its
    // size, or by the least number of bytes if that is more.
    EVICTION_SHARE = 32,
    LEAST_EVICTION_BYTES = 1 << 20,
    FIRST_BUCKETS = 64,
    LEAST_SLAB_BYTES = 2 << 20,
    MOST_SLAB_BYTES = 64 << 20,
};

// The entries of a large model lie one after another in *slabs*, which are blocks of the heap that
// are large enough to get huge pages. Those are much faster to fault in, and faster to read.
typedef struct slab {
    struct slab *older;
    size_t size;
    size_t used;
} slab;

// This is followed by the key, and then by the constant.
typedef struct entry {
    struct entry *next; // In the same bucket.
    uint64_t hash;
    size_t key_size;
    size_t constant_size;
    bool is_in_slab; // Otherwise it has a block of its own.
    uint8_t key[];
} entry;

typedef struct {
    midge_store base;
    const midge_source *files;
    midge_monitor *monitor; // Guards the members below.
    entry **buckets;
    size_t bucket_count;
    size_t entry_count;
    size_t constant_bytes;
    // One thread at a time may use the slabs, so that it can always take its entry back.
    bool are_slabs_taken;
    slab *newest_slab; // Belongs to that thread.
} store;

static size_t constant_offset(size_t key_size) {
    return midge_round_up(sizeof(entry) + key_size, MIDGE_HEAP_ALIGNMENT);
}

static void *constant_of(entry *item) {
    return (uint8_t *)item + constant_offset(item->key_size);
}

// The hash table, under the lock ------------------------------------------------------------------

static entry *find(const store *self, midge_store_key key, uint64_t hash) {
    entry *item = self->bucket_count ? self->buckets[hash % self->bucket_count] : NULL;
    while (item && (item->hash != hash || item->key_size != key.size ||
                    memcmp(item->key, key.bytes, key.size) != 0))
        item = item->next;
    return item;
}

static void add_to_bucket(entry **buckets, size_t count, entry *item) {
    item->next = buckets[item->hash % count];
    buckets[item->hash % count] = item;
}

static bool grow(store *self) {
    const size_t count = MIDGE_MAX(2 * self->bucket_count, FIRST_BUCKETS);
    entry **buckets = (entry **)midge_os_allocate(count * sizeof(entry *));
    if (!buckets)
        return false;
    for (size_t i = 0; i < count; i++)
        buckets[i] = NULL;
    for (size_t i = 0; i < self->bucket_count; i++) {
        for (entry *item = self->buckets[i], *next; item; item = next) {
            next = item->next;
            add_to_bucket(buckets, count, item);
        }
    }
    midge_os_release((void *)self->buckets);
    self->buckets = buckets;
    self->bucket_count = count;
    return true;
}

// Returns the entry that the store now has for that key, or NULL if out of memory.
static entry *insert(store *self, entry *made) {
    entry *earlier = find(self, (midge_store_key){made->key, made->key_size}, made->hash);
    if (earlier || (self->entry_count == self->bucket_count && !grow(self)))
        return earlier;
    add_to_bucket(self->buckets, self->bucket_count, made);
    self->entry_count++;
    const size_t interval = MIDGE_MAX(self->files->size / EVICTION_SHARE, LEAST_EVICTION_BYTES);
    if (self->constant_bytes % interval + made->constant_size >= interval)
        midge_source_evict(self->files);
    self->constant_bytes += made->constant_size;
    return made;
}

// Slabs -------------------------------------------------------------------------------------------

// An entry gets a block of its own if it could fill huge pages by itself, or if max_memory must
// count its exact size.
static bool take_slabs(store *self, const midge_budget *budget, size_t size) {
    if (self->files->size < LEAST_SLAB_BYTES || size > MOST_SLAB_BYTES / 4 ||
        midge_has_limit(budget))
        return false;
    midge_monitor_lock(self->monitor);
    const bool were_free = !self->are_slabs_taken;
    self->are_slabs_taken = true;
    midge_monitor_unlock(self->monitor);
    return were_free;
}

// Returns room after the newest slab's entries, or NULL. Pages that no entry reaches cost nothing.
static void *find_slab_room(store *self, size_t size) {
    slab *newest = self->newest_slab;
    if (!newest || newest->size - newest->used < size) {
        const size_t usual = 2 * MIDGE_MIN(self->files->size, MOST_SLAB_BYTES / 2);
        const size_t bytes = MIDGE_MAX(usual, MIDGE_HEAP_ALIGNMENT + size);
        newest = midge_os_allocate(bytes);
        if (!newest)
            return NULL;
        *newest = (slab){self->newest_slab, bytes, MIDGE_HEAP_ALIGNMENT};
        self->newest_slab = newest;
    }
    return (uint8_t *)newest + newest->used;
}

// Finding and making constants --------------------------------------------------------------------

// The constant is filled without the lock, because filling may use the threads of a pool. If two
// interpreters make the same one at once, the slower frees its copy.
static midge_status make(store *self, midge_node *node, const midge_recipe *recipe,
                         midge_store_key key, uint64_t hash, entry **kept) {
    // A midge_budget, so midge_store_free can release its blocks with midge_os_release.
    const midge_heap *heap = node->graph->memory->heap;
    const size_t offset = constant_offset(key.size);
    const size_t size = offset + MIDGE_MIN(recipe->bytes, SIZE_MAX - offset);
    const bool is_in_slab = take_slabs(self, (const midge_budget *)heap, size);
    const size_t padded = is_in_slab ? midge_round_up(size, MIDGE_HEAP_ALIGNMENT) : size;
    entry *made = is_in_slab ? find_slab_room(self, padded) : heap->allocate(heap, size);
    midge_status status = MIDGE_ERROR_MEMORY;
    if (made) {
        *made = (entry){NULL, hash, key.size, recipe->bytes, is_in_slab};
        memcpy(made->key, key.bytes, key.size);
        status = recipe->fill(node, recipe, constant_of(made));
    }
    midge_monitor_lock(self->monitor);
    if (status == MIDGE_OK)
        *kept = insert(self, made);
    if (is_in_slab) {
        self->are_slabs_taken = false;
        if (made && *kept == made)
            self->newest_slab->used += padded;
    }
    midge_monitor_unlock(self->monitor);
    if (made && *kept != made && !is_in_slab)
        heap->release(heap, made, size);
    return status == MIDGE_OK && !*kept ? MIDGE_ERROR_MEMORY : status;
}

static midge_status get(midge_store *handle, midge_node *node, midge_derived_from from,
                        const midge_recipe *recipe, void **constant) {
    store *self = (store *)handle;
    midge_store_key key;
    MIDGE_TRY(midge_make_store_key(self->files, node, from, recipe, &key));
    if (!key.bytes)
        return MIDGE_OK;
    const uint64_t hash = midge_fingerprint(key.bytes, key.size);
    midge_monitor_lock(self->monitor);
    entry *item = find(self, key, hash);
    midge_monitor_unlock(self->monitor);
    if (!item)
        MIDGE_TRY(make(self, node, recipe, key, hash, &item));
    *constant = constant_of(item);
    return MIDGE_OK;
}

static void evict_files(midge_store *handle) {
    midge_source_evict(((const store *)handle)->files);
}

midge_store *midge_store_create(const midge_source *files) {
    midge_monitor *monitor = midge_monitor_create();
    store *self = monitor ? midge_os_allocate(sizeof *self) : NULL;
    if (!self) {
        midge_monitor_free(monitor);
        return NULL;
    }
    *self = (store){.base = {get, evict_files}, .files = files, .monitor = monitor};
    return &self->base;
}

void midge_store_free(midge_store *handle) {
    store *self = (store *)handle;
    if (!self)
        return;
    for (size_t i = 0; i < self->bucket_count; i++) {
        for (entry *item = self->buckets[i], *next; item; item = next) {
            next = item->next;
            if (!item->is_in_slab)
                midge_os_release(item);
        }
    }
    for (slab *block = self->newest_slab, *older; block; block = older) {
        older = block->older;
        midge_os_release(block);
    }
    midge_os_release((void *)self->buckets);
    midge_monitor_free(self->monitor);
    midge_os_release(self);
}

size_t midge_store_bytes(midge_store *handle) {
    const store *self = (const store *)handle;
    midge_monitor_lock(self->monitor);
    const size_t bytes = self->constant_bytes;
    midge_monitor_unlock(self->monitor);
    return bytes;
}
