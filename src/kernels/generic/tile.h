// A tile: the sums for some rows of a panel, held in registers. Each type says how they start, grow
// and end, and products.h has the loops around that.

#ifndef MIDGE_KERNELS_GENERIC_TILE_H
#define MIDGE_KERNELS_GENERIC_TILE_H

#include "kernels/generic/elements.h"

enum {
    MAX_TILE_VECTORS = MIDGE_MAX(TILE_ROWS * PANEL_VECTORS, NARROW_TILE_ROWS *(PANEL_VECTORS - 1))
};

typedef struct {
    size_t rows; // These two are constants once all is inlined.
    size_t vectors;
    size_t last_lanes; // That are in use in the last vector of a row.
    const uint8_t *panel;
    uint8_t *output;
    size_t output_stride;
    const midge_epilogue *epilogue;
    const midge_row_format
        *formats; // Hybrid only: that of the first row, and the step to the next.
    size_t format_stride;
} tile;

INLINE size_t lanes_in_use(const tile *at, size_t vector) {
    return vector + 1 < at->vectors ? LANES : at->last_lanes;
}

// Stores vector number `index` of a tile whose outputs are words.
INLINE void store_words(const tile *at, size_t index, i32s value) {
    const size_t row = index / at->vectors, vector = index % at->vectors;
    store_bytes(at->output + row * at->output_stride + vector * VECTOR_BYTES, value,
                lanes_in_use(at, vector) * MIDGE_WORD_BYTES);
}

#endif
