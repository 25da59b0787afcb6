// The file's words are transposed, so that every later loop runs across a panel's columns, where
// compilers vectorise it.

#include "backends/cpu/compressed_packing.h"

#include <string.h>

#include "kernels/copies.h"
#include "ops/nn/weighted.h"

enum {
    MOST_COLUMNS = MIDGE_COMPRESSED_VECTORS * MIDGE_MAX_LANES,
    TRANSPOSED_WORDS = 32, // How many words of each column are transposed at a time.
};

typedef struct {
    const midge_kernels *kernels;
    const midge_compressed_params *params;
    midge_tensor weights;
    const uint32_t *biases;          // Floats, unless the product is an integer one.
    int32_t input_zero_point;        // If it is an integer one.
    midge_weighted_scales scales;    // Unless weight-only.
    midge_quantization quantization; // If weight-only.
    size_t width;                    // The columns in a panel.
    uint8_t *panels;
} compressed_packer;

// The columns of one panel that are not padding.
typedef struct {
    size_t first;
    size_t count;
} column_range;

// Words -------------------------------------------------------------------------------------------

// Swaps the bits under `mask` with those that are `distance` places higher.
static uint32_t swap_bits(uint32_t word, uint32_t mask, uint32_t distance) {
    const uint32_t changes = (word ^ word >> distance) & mask;
    return word ^ changes ^ changes << distance;
}

// Copies one word of each column, and moves its weights from the file's order to the panel's.
static void place_words(const compressed_packer *self, const uint32_t *restrict from,
                        uint32_t *restrict to) {
    const size_t width = self->width;
    if (self->weights.type == MIDGE_INT4) {
        for (size_t i = 0; i < width; i++)
            to[i] = swap_bits(swap_bits(from[i], 0x0000FF00, 8), 0x00F000F0, 4);
    } else if (self->weights.type == MIDGE_INT2) {
        for (size_t i = 0; i < width; i++)
            to[i] = swap_bits(swap_bits(from[i], 0x00CC00CC, 6), 0x0000F0F0, 12);
    } else if (self->weights.type == MIDGE_FLOAT16) {
        for (size_t i = 0; i < width / 2; i++) {
            to[i] = (from[2 * i] & 0xFFFF) | from[2 * i + 1] << 16;
            to[width / 2 + i] = from[2 * i] >> 16 | (from[2 * i + 1] & 0xFFFF0000);
        }
    } else {
        const uint32_t flip = self->weights.type == MIDGE_UINT8 ? 0x80808080 : 0;
        for (size_t i = 0; i < width; i++)
            to[i] = from[i] ^ flip;
    }
}

// Adds up a word's eight nibbles, as unsigned numbers.
static int32_t sum_nibbles(uint32_t word) {
    const uint32_t bytes = (word & 0x0F0F0F0F) + (word >> 4 & 0x0F0F0F0F);
    const uint32_t halves = bytes + (bytes >> 16);
    return (int32_t)((halves + (halves >> 8)) & 0xFF);
}

// Flipping a weight's sign bit makes it unsigned, by adding 8 to an int4 and 2 to an int2.
static void add_weights(const compressed_packer *self, const uint32_t *restrict words,
                        int32_t *restrict sums) {
    const size_t width = self->width;
    if (self->weights.type == MIDGE_INT4) {
        for (size_t i = 0; i < width; i++)
            sums[i] += sum_nibbles(words[i] ^ 0x88888888) - 8 * 8;
        return;
    }
    for (size_t i = 0; i < width; i++) {
        const uint32_t word = words[i] ^ 0xAAAAAAAA;
        sums[i] += sum_nibbles((word & 0x33333333) + (word >> 2 & 0x33333333)) - 16 * 2;
    }
}

// Scales ------------------------------------------------------------------------------------------

// Writes one block's scales to the panel, and gives them as floats too.
static void place_block_scales(const compressed_packer *self, column_range columns, uint32_t block,
                               uint8_t *to, float *scales) {
    const midge_compressed_layout *layout = &self->params->layout;
    memset(to, 0, self->width * layout->scale_bytes);
    if (layout->scale_bytes == sizeof(float)) {
        for (size_t i = 0; i < columns.count; i++)
            scales[i] = layout->rescaler_bytes
                            ? 1.0f
                            : midge_weight_scale(&self->scales, (int32_t)(columns.first + i),
                                                 (int32_t)block);
        memcpy(to, scales, columns.count * sizeof(float));
        return;
    }
    const size_t stride = 2 * (size_t)layout->blocks;
    const uint8_t *from =
        (const uint8_t *)self->scales.weights + columns.first * stride + 2 * (size_t)block;
    for (size_t i = 0; i < columns.count; i++)
        memcpy(to + 2 * i, from + i * stride, 2);
    self->kernels->arrays->casts[MIDGE_CAST_FROM_FLOAT16](to, (uint8_t *)scales, columns.count);
}

static void place_column_formats(const compressed_packer *self, column_range columns,
                                 int32_t *zero_points, float *scales) {
    const midge_quantization *quantization = &self->quantization;
    memset(scales, 0, self->width * sizeof *scales);
    for (size_t i = 0; self->weights.type != MIDGE_FLOAT16 && i < columns.count; i++) {
        const int32_t channel = quantization->scales.count > 1 ? (int32_t)(columns.first + i) : 0;
        zero_points[i] = midge_quantization_zero_point(quantization, channel) +
                         (self->weights.type == MIDGE_UINT8 ? INT8_MIN : 0);
        scales[i] = midge_quantization_scale(quantization, channel);
    }
}

// Folds the input's zero point into the biases, and writes the rescalers.
static void place_integer_numbers(const compressed_packer *self, column_range columns,
                                  const double *weight_sums, uint32_t *biases, uint8_t *rescalers) {
    midge_multiplier multipliers[MOST_COLUMNS] = {{0}};
    for (size_t i = 0; i < columns.count; i++) {
        biases[i] -= (uint32_t)((int32_t)weight_sums[i] * self->input_zero_point);
        multipliers[i] = midge_weighted_multiplier(&self->scales, (int32_t)(columns.first + i));
    }
    const size_t bytes = self->params->layout.rescaler_bytes;
    memset(rescalers, 0, self->width * bytes);
    for (size_t i = 0; i < self->width; i += self->width / MIDGE_COMPRESSED_VECTORS)
        self->kernels->q8->pack_rescaler(multipliers + i, rescalers + i * bytes);
}

// Panels ------------------------------------------------------------------------------------------

static void pack_compressed_panel(const void *job, uint32_t task, uint32_t worker) {
    (void)worker;
    const compressed_packer *self = job;
    const midge_compressed_layout *layout = &self->params->layout;
    const bool needs_sums = self->params->type != MIDGE_COMPRESSED_WEIGHT_ONLY;
    const size_t width = self->width, first = task * width, row_bytes = width * MIDGE_WORD_BYTES;
    const column_range columns = {first, MIDGE_MIN(self->params->columns - first, width)};
    const size_t column_bytes = (size_t)layout->blocks * layout->block_words * MIDGE_WORD_BYTES;
    const uint8_t *from = (const uint8_t *)self->weights.data + first * column_bytes;

    uint8_t *panel = self->panels + first * midge_compressed_column_bytes(layout);
    uint8_t *offsets = panel + row_bytes, *to = panel + MIDGE_COMPRESSED_HEADER_WORDS * row_bytes;
    memset(panel, 0, MIDGE_COMPRESSED_HEADER_WORDS * row_bytes);
    memcpy(panel, self->biases + first, columns.count * sizeof(float));

    uint32_t words[TRANSPOSED_WORDS][MOST_COLUMNS] = {{0}};
    double totals[MOST_COLUMNS] = {0};
    for (size_t block = 0, word = 0; block < layout->blocks; block++) {
        float scales[MOST_COLUMNS];
        int32_t sums[MOST_COLUMNS] = {0};
        if (needs_sums)
            place_block_scales(self, columns, (uint32_t)block, to, scales);
        else
            place_column_formats(self, columns, (void *)offsets, (void *)to);
        to += width * layout->scale_bytes;
        for (const size_t end = word + layout->block_words; word < end; word++, to += row_bytes) {
            const size_t done = word * MIDGE_WORD_BYTES;
            if (word % TRANSPOSED_WORDS == 0)
                self->kernels->copies->transpose(
                    &(midge_move){from + done, (ptrdiff_t)column_bytes, (uint8_t *)words,
                                  sizeof words[0], columns.count,
                                  MIDGE_MIN(column_bytes - done,
                                            (size_t)TRANSPOSED_WORDS * MIDGE_WORD_BYTES)},
                    MIDGE_WORD_BYTES);
            place_words(self, words[word % TRANSPOSED_WORDS], (void *)to);
            if (needs_sums)
                add_weights(self, words[word % TRANSPOSED_WORDS], sums);
        }
        for (size_t i = 0; needs_sums && i < columns.count; i++)
            totals[i] += (double)scales[i] * sums[i];
    }
    if (self->params->type == MIDGE_COMPRESSED_INTEGER)
        place_integer_numbers(self, columns, totals, (void *)panel, to);
    for (size_t i = 0; self->params->type == MIDGE_COMPRESSED_HYBRID && i < columns.count; i++)
        ((float *)(void *)offsets)[i] = (float)totals[i];
}

static midge_status fill_compressed(midge_node *node, const midge_recipe *recipe, void *constant) {
    const midge_compressed_layer *layer = recipe->argument;
    const midge_kernels *kernels = midge_cpu_kernels(node);
    const void *biases;
    MIDGE_TRY(midge_read_bias(node, &biases));
    compressed_packer self = {kernels,
                              &layer->params,
                              layer->weights,
                              biases,
                              .width = midge_compressed_panel_columns(kernels),
                              .panels = constant};
    MIDGE_TRY(midge_node_read(node, &self.weights));
    if (layer->params.type == MIDGE_COMPRESSED_INTEGER)
        self.input_zero_point = midge_weighted_input(node).zero_point -
                                (kernels->q8->has_signed_low_bit_inputs ? 0 : INT8_MIN);
    if (layer->params.type != MIDGE_COMPRESSED_WEIGHT_ONLY)
        self.scales = midge_weighted_scales_of(node);
    else
        self.quantization = midge_node_quantization(node, &self.weights);
    midge_parallel_for(midge_fill_threads(node, recipe->bytes), pack_compressed_panel, &self,
                       (uint32_t)midge_divide_up(layer->params.columns, self.width));
    return MIDGE_OK;
}

uint64_t midge_compressed_bytes(const midge_node *node, const midge_compressed_params *params) {
    const size_t width = midge_compressed_panel_columns(midge_cpu_kernels(node));
    return (uint64_t)midge_round_up(params->columns, width) *
           midge_compressed_column_bytes(&params->layout);
}

midge_operand midge_pack_compressed(midge_node *node, const midge_compressed_layer *layer) {
    const uint8_t variant = midge_kernels_number(midge_cpu_kernels(node));
    return midge_derive(node,
                        &(midge_recipe){fill_compressed, layer, variant,
                                        (size_t)midge_compressed_bytes(node, &layer->params)});
}
