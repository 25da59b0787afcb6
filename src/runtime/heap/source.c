#include "runtime/heap/source.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/fingerprint.h"
#include "base/sort.h"

enum {
    MOST_COPIED_BYTES = 1 << 20,
    LEAST_MAPPED_BYTES = 32 << 10, // Of a buffer.
    MOST_MAPPED_BUFFERS = 4096,    // Each takes two of the mappings that a process is allowed.
    SAMPLES = 32,
    SAMPLE_BYTES = 64,
};

bool midge_source_holds(const midge_source *source, const void *address) {
    return (uintptr_t)address - (uintptr_t)source->bytes < source->size;
}

void midge_source_evict(const midge_source *source) {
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
    if (!midge_os_file_status(self->mapping, &status) || status.size != self->size ||
        status.modified != self->first_status.modified)
        return false;
    if (hash_time(status.changed) == atomic_load(&self->harmless_change))
        return true;
    // A rename or a chmod looks like this, but so does a `cp -p` of a file of the same size and
    // age.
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

midge_status midge_source_check(midge_source *source, midge_error *error) {
    if (!source->mapping.bytes || (!atomic_load(&source->has_changed) && is_unchanged(source)))
        return MIDGE_OK;
    // Weights may have been packed from the wrong bytes, so putting the file back does not help.
    atomic_store(&source->has_changed, true);
    return report_change(source, error);
}

// Opening -----------------------------------------------------------------------------------------

static int compare_starts(const void *a, const void *b) {
    return MIDGE_COMPARE(((const midge_vector *)a)->items, ((const midge_vector *)b)->items);
}

// Detaches all that lies between the buffers, which it sorts.
static bool detach_around(midge_mapping mapping, midge_vector *buffers, size_t count) {
    qsort(buffers, count, sizeof *buffers, compare_starts);
    size_t done = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t start = (size_t)(buffers[i].items - (const uint8_t *)mapping.bytes);
        if (start > done && !midge_os_detach(mapping, done, start - done))
            return false;
        done = MIDGE_MAX(done, start + buffers[i].count);
    }
    return done == mapping.size || midge_os_detach(mapping, done, mapping.size - done);
}

// The command keeps pointers into this buffer.
static bool detach_metadata(midge_mapping mapping, midge_file file) {
    const midge_vector metadata = midge_file_metadata(file, "TFLITE_METADATA");
    return metadata.count < LEAST_MAPPED_BYTES ||
           midge_os_detach(mapping, (size_t)(metadata.items - file.bytes), metadata.count);
}

static bool detach_all_but_large_buffers(midge_mapping mapping, midge_file file) {
    const uint32_t total = midge_file_vector(file, TFL_MODEL_BUFFERS).count;
    const size_t least = MIDGE_MAX(LEAST_MAPPED_BYTES, mapping.size / MOST_MAPPED_BUFFERS);
    midge_vector *large = midge_os_allocate(MOST_MAPPED_BUFFERS * sizeof *large);
    size_t count = 0;
    for (uint32_t i = 0; large && i < total && count < MOST_MAPPED_BUFFERS; i++) {
        large[count] = midge_file_buffer_bytes(file, i);
        count += large[count].count >= least;
    }
    const bool is_done = large && detach_around(mapping, large, count);
    midge_os_release(large);
    return is_done && detach_metadata(mapping, file);
}

static midge_status read_model(const midge_source *self, const void *bytes, midge_file *file,
                               midge_error *error) {
    const midge_status status = midge_file_read(bytes, self->size, file, error);
    if (status != MIDGE_OK)
        midge_error_prepend(error, "%s: ", self->path);
    return status;
}

static midge_status open_small(midge_source *self, midge_file *file, midge_error *error) {
    self->bytes = self->copy = midge_os_allocate(MIDGE_MAX(self->size, 1));
    if (!self->copy)
        return MIDGE_ERROR_MEMORY;
    if (!midge_os_read(self->mapping, 0, self->copy, self->size))
        return report_change(self, error);
    midge_os_unmap(self->mapping);
    self->mapping = (midge_mapping){NULL};
    return read_model(self, self->copy, file, error);
}

static midge_status open_large(midge_source *self, midge_file *file, midge_error *error) {
    if (!midge_os_file_status(self->mapping, &self->first_status) ||
        !hash_samples(self->mapping, &self->sample_hash))
        return report_change(self, error);
    atomic_store(&self->harmless_change, hash_time(self->first_status.changed));
    MIDGE_TRY(read_model(self, self->mapping.bytes, file, error));
    const bool is_detached = detach_all_but_large_buffers(self->mapping, *file);
    MIDGE_TRY(midge_source_check(self, error));
    return is_detached ? MIDGE_OK : MIDGE_ERROR_MEMORY;
}

midge_status midge_source_open(midge_source *source, const char *path, midge_file *file,
                               midge_error *error) {
    midge_mapping mapping;
    MIDGE_TRY(midge_os_map(path, &mapping, error));
    source->mapping = mapping;
    source->bytes = mapping.bytes;
    source->size = mapping.size;
    memcpy(source->path, path, MIDGE_MIN(strlen(path), MIDGE_PATH_IN_MESSAGE));
    return (source->size <= MOST_COPIED_BYTES ? open_small : open_large)(source, file, error);
}

void midge_source_close(midge_source *source) {
    midge_os_unmap(source->mapping);
    midge_os_release(source->copy);
}
