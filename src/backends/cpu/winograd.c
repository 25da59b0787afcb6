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

// The filter transform, for `count` filters of three taps. It evaluates each at 0, 1, -1 and
// infinity, and halves the values at 1 and -1. `taps` holds three arrays, `tap_stride` apart, and
// `results` gets four arrays, `result_stride` apart.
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

typedef struct {
    const midge_arrangement *layer;
    const float *weights;
    float *packed;
    // For each thread: one panel's weights as [y, x, input, column], followed by the same weights
    // transformed along y.
    float *scratch;
    size_t scratch_floats;
} filter_packer;

static void pack_filters(const void *job, uint32_t task, uint32_t worker) {
    const filter_packer *self = job;
    const midge_arrangement *layer = self->layer;
    const midge_product_kernels *products = midge_layer_products(layer);
    const size_t inputs = (size_t)layer->params.shape.input_channels;
    const size_t full = midge_panel_columns(products), filter = (size_t)TAPS * TAPS * inputs;
    const size_t first = task * full, columns = MIDGE_MIN((size_t)layer->channels - first, full),
                 width = midge_round_up(columns, products->lanes);
    const size_t tap = inputs * width, plane = tap + width;
    float *packed = self->packed + first * PLANES * (inputs + 1);
    float *taps = self->scratch + worker * self->scratch_floats, *rows = taps + filter * width;
    if (width > columns)
        memset(taps, 0, filter * width * sizeof(float));
    layer->kernels->arrays->transpose_words(&(midge_move){
        (const uint8_t *)(self->weights + first * filter), (ptrdiff_t)(filter * sizeof(float)),
        (uint8_t *)taps, (ptrdiff_t)(width * sizeof(float)), columns, filter * sizeof(float)});
    evaluate(taps, TAPS * tap, TAPS * tap, rows, TAPS * tap);
    for (size_t y = 0; y < PATCH; y++)
        evaluate(rows + y * TAPS * tap, tap, tap, packed + y * PATCH * plane + width, plane);
    for (size_t i = 0; i < PLANES; i++, packed += plane)
        memset(packed, 0, width * sizeof(float)); // Biases are added after the output transform.
}

midge_status midge_pack_winograd(midge_node *node, const midge_arrangement *layer,
                                 const float *weights, const float *biases, float *packed) {
    const size_t inputs = (size_t)layer->params.shape.input_channels,
                 channels = (size_t)layer->channels;
    const size_t full = midge_panel_columns(midge_layer_products(layer));
    const size_t bytes = (size_t)planes_bytes(layer, (uint32_t)channels);
    midge_parallel *parallel = channels > full ? midge_fill_threads(node, bytes) : NULL;
    filter_packer self = {layer, weights, packed,
                          .scratch_floats = full * (TAPS + PATCH) * TAPS * inputs};
    self.scratch = midge_allocate(node->graph->memory, MIDGE_TEMPORARY,
                                  parallel ? node->graph->settings->threads : 1,
                                  self.scratch_floats * sizeof(float));
    if (!self.scratch)
        return MIDGE_ERROR_MEMORY;
    midge_parallel_for(parallel, pack_filters, &self, (uint32_t)midge_divide_up(channels, full));
    memcpy(packed + bytes / sizeof(float), biases, channels * sizeof(float));
    return MIDGE_OK;
}
