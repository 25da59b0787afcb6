// Choosing the layers that run together in bands of rows. steps/cpu/bands.h explains how they run.

#ifndef MIDGE_BACKENDS_CPU_BANDS_H
#define MIDGE_BACKENDS_CPU_BANDS_H

#include "backends/cpu/cpu.h"
#include "steps/cpu/bands.h"

// The layers so far. It starts as zeros.
typedef struct midge_bands {
    midge_bands_params params;
    uint32_t last_nodes[MIDGE_MAX_BAND_LAYERS]; // Of each layer's group.
    uint32_t least_rows[MIDGE_MAX_BAND_LAYERS]; // That each layer needs in a band, to be efficient.
    uint32_t element_bytes;
    uint64_t weight_bytes;
    midge_block_start block;
    uint32_t first_buffer;
} midge_bands;

// Whether a group's result is large enough to gain from bands, and `reader` could take it in bands.
bool midge_may_pass_bands(midge_node_group *fused, const midge_node *reader);

// Adds a group as the next layer, if it is a suitable convolution and the bands fit the cache.
bool midge_add_to_bands(midge_bands *self, midge_node_group *fused);

// With two layers or more, call these in order: midge_begin_bands, then midge_place_band and the
// group's own lowering for each layer, and then midge_end_bands.
midge_status midge_begin_bands(midge_bands *self, midge_node_group *first);
void midge_place_band(const midge_bands *self, uint32_t number, midge_node_group *fused);
void midge_end_bands(const midge_bands *self, midge_node *last);

#endif
