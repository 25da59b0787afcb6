#include "runtime/heap/store.h"

#include <string.h>

#include "base/fingerprint.h"
#include "runtime/heap/store_key.h"

enum {
    // The file's mapped pages are evicted each time that the constants grow by this many bytes.
    EVICTION_BYTES = 1 << 20,
    FIRST_BUCKETS = 64,
};

// One block of the heap holds this, then the key, and then the constant.
typedef struct entry {
    struct entry *next; // In the same bucket.
    uint64_t hash;
    size_t key_size;
    size_t constant_size;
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
    if (self->constant_bytes % EVICTION_BYTES + made->constant_size >= EVICTION_BYTES)
        midge_source_evict(self->files);
    self->constant_bytes += made->constant_size;
    return made;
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
    entry *made = heap->allocate(heap, size);
    if (!made)
        return MIDGE_ERROR_MEMORY;
    *made = (entry){NULL, hash, key.size, recipe->bytes};
    memcpy(made->key, key.bytes, key.size);
    const midge_status status = recipe->fill(node, recipe, constant_of(made));
    if (status == MIDGE_OK) {
        midge_monitor_lock(self->monitor);
        *kept = insert(self, made);
        midge_monitor_unlock(self->monitor);
    }
    if (*kept != made)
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

midge_store *midge_store_create(const midge_source *files) {
    midge_monitor *monitor = midge_monitor_create();
    store *self = monitor ? midge_os_allocate(sizeof *self) : NULL;
    if (!self) {
        midge_monitor_free(monitor);
        return NULL;
    }
    *self = (store){.base = {get}, .files = files, .monitor = monitor};
    return &self->base;
}

void midge_store_free(midge_store *handle) {
    store *self = (store *)handle;
    if (!self)
        return;
    for (size_t i = 0; i < self->bucket_count; i++) {
        for (entry *item = self->buckets[i], *next; item; item = next) {
            next = item->next;
            midge_os_release(item);
        }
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
