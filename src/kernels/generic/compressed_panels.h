// The sizes of the parts of a compressed panel. See kernels/compressed.h.

#ifndef MIDGE_KERNELS_GENERIC_COMPRESSED_PANELS_H
#define MIDGE_KERNELS_GENERIC_COMPRESSED_PANELS_H

#include "kernels/compressed.h"
#include "kernels/generic/halves.h"

enum {
    COMPRESSED_COLUMNS = MIDGE_COMPRESSED_VECTORS * LANES,
    COMPRESSED_ROW_BYTES = MIDGE_COMPRESSED_VECTORS * VECTOR_BYTES, // One word of each column.
    COMPRESSED_HEADER_BYTES = MIDGE_COMPRESSED_HEADER_WORDS * COMPRESSED_ROW_BYTES,
};

INLINE size_t compressed_panel_bytes(const midge_compressed_layout *layout) {
    return COMPRESSED_COLUMNS * midge_compressed_column_bytes(layout);
}

// Loads vector number `vector` of an array of float16.
INLINE f32s load_float16(const uint8_t *array, size_t vector) {
    return f32_from_float16(load_part(array + vector * VECTOR_BYTES / 2, VECTOR_BYTES / 2));
}

#endif
