#include "backends/cpu/winograd.h"

#include <string.h>

enum { TAPS = 3, PATCH = MIDGE_WINOGRAD_PATCH, PLANES = MIDGE_WINOGRAD_PLANES };

static uint64_t planes_bytes(const midge_arrangement *layer, uint32_t columns) {
    return PLANES * midge_panels_bytes(midge_layer_products(layer), columns,
                                       (uint64_t)layer->params.shape.input_channels);
}

uint64_t midge_winograd_bytes(const midge_arrangement *layer) {
    return planes_bytes(layer, (uint32_t)layer->channels) +
           (uint64_t)layer->channels * sizeof(float);
}

// Evaluates many filters of three taps at 0, 1, -1 and infinity, and halves the values at 1 and -1.
// Taps and results are arrays, which lie their strides apart.
static void evaluate(const float *restrict taps, size_t tap_stride, size_t count,
                     float *restrict results, size_t result_stride) {
    for (size_t i = 0; i < count; i++) {
        const float first = taps[i], middle = taps[tap_stride + i], last = taps[2 * tap_stride + i];
        const float even = 0.5f * first + 0.5f * last, odd = 0.5f * middle;
        results[i] = first;
        results[result_stride + i] = even + odd;
        results[2 * result_stride + i] = even - odd;
        results[3 * result_stride + i] = last;
    }
}

midge_status midge_pack_winograd(const midge_arrangement *layer, const float *weights,
                                 const float *biases, midge_memory *memory, float *packed) {
    const midge_product_kernels *products = midge_layer_products(layer);
    const size_t inputs = (size_t)layer->params.shape.input_channels,
                 channels = (size_t)layer->channels;
    const size_t full = midge_panel_columns(products), filter = (size_t)TAPS * TAPS * inputs;
    // A panel as [y, x, input, column], and then the same with y evaluated.
    float *taps = midge_allocate(memory, MIDGE_TEMPORARY,
                                 full * (filter + (size_t)PATCH * TAPS * inputs), sizeof(float));
    if (!taps)
        return MIDGE_ERROR_MEMORY;

    for (size_t first = 0; first < channels; first += full) {
        const size_t columns = MIDGE_MIN(channels - first, full),
                     width = midge_round_up(columns, products->lanes);
        const size_t tap = inputs * width, plane = tap + width;
        float *rows = taps + filter * width;
        if (width > columns)
            memset(taps, 0, filter * width * sizeof(float));
        layer->kernels->arrays->transpose_words(&(midge_move){
            (const uint8_t *)(weights + first * filter), (ptrdiff_t)(filter * sizeof(float)),
            (uint8_t *)taps, (ptrdiff_t)(width * sizeof(float)), columns, filter * sizeof(float)});
        evaluate(taps, TAPS * tap, TAPS * tap, rows, TAPS * tap);
        for (size_t y = 0; y < PATCH; y++)
            evaluate(rows + y * TAPS * tap, tap, tap, packed + y * PATCH * plane + width, plane);
        for (size_t i = 0; i < PLANES; i++, packed += plane)
            memset(packed, 0, width * sizeof(float)); // Biases are added to the blocks instead.
    }
    memcpy(packed, biases, channels * sizeof(float));
    return MIDGE_OK;
}
