#include "runtime/heap/source.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/fingerprint.h"
#include "base/sort.h"

enum {
    MOST_COPIED_BYTES = 1 << 20,
    LEAST_MAPPED_BYTES = 32 << 10, // A smaller buffer is copied, and does not stay mapped.
    MOST_MAPPED_BUFFERS = 4096,    // Each takes two of the mappings that a process is allowed.
    SAMPLES = 32,
    SAMPLE_BYTES = 64,
};

bool midge_source_holds(const midge_source *source, const void *address) {
    while (source && (uintptr_t)address - (uintptr_t)source->bytes >= source->size)
        source = source->next;
    return source != NULL;
}

void midge_source_evict(const midge_source *source) {
    for (; source; source = source->next)
        midge_os_evict(source->mapping);
}

// Noticing a change -------------------------------------------------------------------------------

static bool hash_samples(midge_mapping mapping, uint64_t *hash) {
    uint8_t samples[SAMPLES][SAMPLE_BYTES];
    const size_t stride = (mapping.size - SAMPLE_BYTES) / (SAMPLES - 1);
    for (size_t i = 0; i < SAMPLES; i++) {
        if (!midge_os_read(mapping, i * stride, samples[i], SAMPLE_BYTES))
            return false;
    }
    *hash = midge_fingerprint(samples[0], sizeof samples);
    return true;
}

static unsigned hash_time(uint64_t time) {
    return (unsigned)(time ^ time >> 32);
}

static bool is_unchanged(midge_source *self) {
    midge_file_status status;
    if (!midge_os_file_status(self->mapping, &status) || status.size != self->mapping.size ||
        status.modified != self->first_status.modified)
        return false;
    if (hash_time(status.changed) == atomic_load(&self->harmless_change))
        return true;
    // Only the status-change time differs. A harmless rename or chmod causes that, but so does `cp
    // -p` of another file with the same size and modification time. So compare samples of the
    // contents.
    uint64_t hash;
    if (!hash_samples(self->mapping, &hash) || hash != self->sample_hash)
        return false;
    atomic_store(&self->harmless_change, hash_time(status.changed));
    return true;
}

static midge_status report_change(const midge_source *self, midge_error *error) {
    return midge_fail(error, MIDGE_ERROR_SYSTEM,
                      "%s has changed while it was in use: open the model again", self->path);
}

static midge_status check_file(midge_source *source, midge_error *error) {
    if (!source->mapping.bytes || (!atomic_load(&source->has_changed) && is_unchanged(source)))
        return MIDGE_OK;
    // Weights may have been packed from the wrong bytes, so putting the file back does not help.
    atomic_store(&source->has_changed, true);
    return report_change(source, error);
}

midge_status midge_source_check(midge_source *source, midge_error *error) {
    for (; source; source = source->next)
        MIDGE_TRY(check_file(source, error));
    return MIDGE_OK;
}

// Opening -----------------------------------------------------------------------------------------

static int compare_starts(const void *a, const void *b) {
    return MIDGE_COMPARE(((const midge_vector *)a)->items, ((const midge_vector *)b)->items);
}

static size_t offset_in(midge_mapping mapping, const void *address) {
    return (size_t)((const uint8_t *)address - (const uint8_t *)mapping.bytes);
}

// Detaches all of the source outside `buffers` from the file, by copying it. Sorts `buffers`.
static bool detach_around(const midge_source *self, midge_vector *buffers, size_t count) {
    const midge_mapping mapping = self->mapping;
    qsort(buffers, count, sizeof *buffers, compare_starts);
    size_t done = offset_in(mapping, self->bytes);
    const size_t end = done + self->size;
    for (size_t i = 0; i < count; i++) {
        const size_t start = offset_in(mapping, buffers[i].items);
        if (start > done && !midge_os_detach(mapping, done, start - done))
            return false;
        done = MIDGE_MAX(done, start + buffers[i].count);
    }
    return done == end || midge_os_detach(mapping, done, end - done);
}

// The command keeps pointers into this buffer.
static bool detach_metadata(midge_mapping mapping, midge_file file) {
    const midge_vector metadata = midge_file_metadata(file, "TFLITE_METADATA");
    return metadata.count < LEAST_MAPPED_BYTES ||
           midge_os_detach(mapping, offset_in(mapping, metadata.items), metadata.count);
}

static bool detach_all_but_large_buffers(const midge_source *self, midge_file file) {
    const uint32_t total = midge_file_vector(file, TFL_MODEL_BUFFERS).count;
    const size_t least = MIDGE_MAX(LEAST_MAPPED_BYTES, self->size / MOST_MAPPED_BUFFERS);
    midge_vector *large = midge_os_allocate(MOST_MAPPED_BUFFERS * sizeof *large);
    size_t count = 0;
    for (uint32_t i = 0; large && i < total && count < MOST_MAPPED_BUFFERS; i++) {
        large[count] = midge_file_buffer_bytes(file, i);
        count += large[count].count >= least;
    }
    const bool is_done = large && detach_around(self, large, count);
    midge_os_release(large);
    return is_done && detach_metadata(self->mapping, file);
}

static midge_status copy_small(midge_source *self, size_t offset, midge_error *error) {
    self->bytes = self->copy = midge_os_allocate(MIDGE_MAX(self->size, 1));
    if (!self->copy)
        return MIDGE_ERROR_MEMORY;
    if (!midge_os_read(self->mapping, offset, self->copy, self->size))
        return report_change(self, error);
    midge_os_unmap(self->mapping);
    self->mapping = (midge_mapping){NULL};
    return MIDGE_OK;
}

static midge_status watch_large(midge_source *self, size_t offset, midge_error *error) {
    self->bytes = (const uint8_t *)self->mapping.bytes + offset;
    if (!midge_os_file_status(self->mapping, &self->first_status) ||
        !hash_samples(self->mapping, &self->sample_hash))
        return report_change(self, error);
    atomic_store(&self->harmless_change, hash_time(self->first_status.changed));
    return MIDGE_OK;
}

static midge_status check_part(const char *path, midge_mapping mapping, midge_file_part part,
                               midge_error *error) {
    if (part.offset <= mapping.size && part.size <= mapping.size - part.offset)
        return MIDGE_OK;
    return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                      "%.*s has %zu bytes, so it has no part of %llu bytes from byte %llu",
                      MIDGE_PATH_IN_MESSAGE, path, mapping.size, (unsigned long long)part.size,
                      (unsigned long long)part.offset);
}

midge_status midge_read_part(const char *path, uint64_t offset, size_t size, void *bytes,
                             uint64_t *file_size, midge_error *error) {
    if (!path || (!bytes && size))
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the path or the bytes are NULL");
    midge_mapping mapping;
    MIDGE_TRY(midge_os_map(path, &mapping, error));
    if (file_size)
        *file_size = mapping.size;
    midge_status status = check_part(path, mapping, (midge_file_part){offset, size}, error);
    if (status == MIDGE_OK && !midge_os_read(mapping, (size_t)offset, bytes, size))
        status = midge_fail(error, MIDGE_ERROR_SYSTEM, "cannot read all of %.*s",
                            MIDGE_PATH_IN_MESSAGE, path);
    midge_os_unmap(mapping);
    return status;
}

static midge_status open_source(midge_source *self, const char *path, const midge_file_part *wanted,
                                midge_error *error) {
    midge_mapping mapping;
    MIDGE_TRY(midge_os_map(path, &mapping, error));
    self->mapping = mapping;
    const midge_file_part part = wanted ? *wanted : (midge_file_part){0, mapping.size};
    MIDGE_TRY(check_part(path, mapping, part, error));
    self->size = (size_t)part.size;
    memcpy(self->path, path, MIDGE_MIN(strlen(path), MIDGE_PATH_IN_MESSAGE));
    return (self->size <= MOST_COPIED_BYTES ? copy_small : watch_large)(self, (size_t)part.offset,
                                                                        error);
}

midge_status midge_source_open(midge_source *source, const char *path, const midge_file_part *part,
                               midge_file *file, midge_error *error) {
    MIDGE_TRY(open_source(source, path, part, error));
    const midge_status status = midge_file_read(source->bytes, source->size, file, error);
    if (status != MIDGE_OK) {
        midge_error_prepend(error, "%s: ", source->path);
        return status;
    }
    const bool is_safe = source->copy || detach_all_but_large_buffers(source, *file);
    MIDGE_TRY(midge_source_check(source, error));
    return is_safe ? MIDGE_OK : MIDGE_ERROR_MEMORY;
}

midge_status midge_source_add(midge_source *source, const char *path, midge_source **added,
                              midge_error *error) {
    *added = midge_os_allocate(sizeof **added);
    if (!*added)
        return MIDGE_ERROR_MEMORY;
    **added = (midge_source){.next = source->next};
    source->next = *added;
    return open_source(*added, path, NULL, error);
}

static void close_source(const midge_source *self) {
    midge_os_unmap(self->mapping);
    midge_os_release(self->copy);
}

void midge_source_close_added(midge_source *source) {
    while (source->next) {
        midge_source *added = source->next;
        source->next = added->next;
        close_source(added);
        midge_os_release(added);
    }
}

void midge_source_close(midge_source *source) {
    midge_source_close_added(source);
    close_source(source);
}
