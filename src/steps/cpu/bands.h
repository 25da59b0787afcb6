// Runs several convolutions together, a *band* of a few rows at a time. What one layer passes to
// the next then stays in the cache, and threads wait for each other only once.
//
// The step's block holds the steps of the layers. Each layer but the last writes to a ring of
// `held_rows` rows for each thread, in place of its whole output. A task computes one *stripe*
// of consecutive bands. Rows that two bands share are kept from one to the next, so only those that
// two stripes share are computed twice.

#ifndef MIDGE_STEPS_CPU_BANDS_H
#define MIDGE_STEPS_CPU_BANDS_H

#include "steps/cpu/tiled.h"

enum { MIDGE_MAX_BAND_LAYERS = 6 };

typedef struct midge_band_layer {
    midge_window_axis y; // The node's own. Every window must have a row that is not padding.
    uint32_t input_row;  // The elements in a row.
    uint32_t output_row;
    uint32_t held_rows;
    bool joins_rows; // Its step treats all the pixels as one row.
} midge_band_layer;

typedef struct midge_bands_params {
    uint32_t steps;
    uint32_t images;
    uint32_t stripes; // In each image.
    uint32_t rows;    // In a band of the last layer's output.
    uint32_t layer_count;
    midge_band_layer layers[MIDGE_MAX_BAND_LAYERS];
} midge_bands_params;

extern const midge_step_kind midge_step_bands;

#endif
