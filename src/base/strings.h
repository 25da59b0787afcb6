// The layout of a string tensor: an int32 count N, N + 1 int32 offsets from the start, and the
// strings' bytes. It may be at any address.

#ifndef MIDGE_BASE_STRINGS_H
#define MIDGE_BASE_STRINGS_H

#include "base/common.h"
#include "base/memory.h"
#include "midge/midge.h"

// Returns string number `index` of those to write. It is called in order, and more than once for
// each string.
typedef midge_string midge_string_source(const void *argument, size_t index);

// False if the heap has no room even for `count` empty strings. Call it before
// midge_strings_measure, which could take seconds for such a count.
bool midge_strings_may_fit(const midge_heap *heap, size_t count);

// The size of a tensor of these strings. Past MIDGE_MAX_TENSOR_BYTES it is not exact.
uint64_t midge_strings_measure(size_t count, midge_string_source *source, const void *argument);

void midge_strings_write(size_t count, midge_string_source *source, const void *argument,
                         void *data);

// The size of a tensor that is known to be well formed.
size_t midge_strings_size(const void *data);

// Whether `bytes` hold `count` strings, each within them.
bool midge_strings_are_valid(const void *data, size_t bytes, size_t count);

#define MIDGE_EMPTY_HASH 2166136261u

// Adds a string to an FNV-1a hash.
static inline uint32_t midge_hash_string(uint32_t hash, midge_string text) {
    for (size_t i = 0; i < text.size; i++)
        hash = (hash ^ (uint8_t)text.bytes[i]) * 16777619u;
    return hash;
}

#endif
