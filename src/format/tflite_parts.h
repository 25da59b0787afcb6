// Raw parts of a .tflite file, shared by its checker and its accessors. Private to format/.

#ifndef MIDGE_FORMAT_TFLITE_PARTS_H
#define MIDGE_FORMAT_TFLITE_PARTS_H

#include "format/tflite.h"

// Bytes of the file, counted from its start.
typedef struct midge_extent {
    uint64_t offset;
    uint64_t size;
} midge_extent;

// This adds integers and not pointers, since a relocated model's buffers are outside its own block
// of memory.
static inline const uint8_t *midge_extent_start(midge_file file, midge_extent extent) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (const uint8_t *)((uintptr_t)file.bytes + (uintptr_t)extent.offset);
}

// Checks the FlatBuffer of `size` bytes and the model in it. Its buffers may reach to `end`.
midge_status midge_file_check(const void *bytes, size_t size, uint64_t end, midge_file *file,
                              midge_error *error);

midge_extent midge_file_buffer(midge_file file, uint32_t index);

// Bytes beyond the FlatBuffer, which a table names with a pair of fields.
midge_extent midge_file_outer_extent(midge_table table, midge_field offset, midge_field size);

// What midge_checked_bytes gives for a tensor's declared shape and type.
uint32_t midge_file_declared_bytes(const midge_subgraph *subgraph, int32_t tensor);

// The rank may be past the limit, in which case only the first extents are filled.
midge_shape midge_file_shape(midge_vector dims);

#endif
