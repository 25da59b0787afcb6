#include "backends/cpu/packing.h"

#include <string.h>

#include "ops/nn/weighted.h"

typedef struct {
    const midge_packing *packing;
    const midge_product_kernels *products;
    midge_tensor weights;
    midge_tensor bias;
    midge_weighted_scales scales; // Quantised only.
    size_t words;                 // For each channel.
    uint8_t *column;              // Room for one channel's words.
} packer;

static const midge_product_kernels *products_of(const midge_packing *packing) {
    return midge_products_for(packing->kernels, &packing->params);
}

int32_t midge_row_sum_factor(const midge_product_kernels *products, midge_q8 weight_format) {
    return products->depth == 4 ? 128 - weight_format.zero_point : 0;
}

static uint64_t words_per_channel(const midge_packing *packing) {
    const midge_convolution *shape = &packing->params.shape;
    if (packing->is_depthwise)
        return (uint64_t)midge_tap_layers(&shape->window, products_of(packing)) *
               (uint64_t)shape->window.x.taps;
    const midge_runs runs = midge_runs_of(shape, products_of(packing));
    return (uint64_t)runs.count * runs.words;
}

// Depthwise has one group, in which the channels repeat for each pixel of a pixel group.
static uint32_t group_columns(const midge_packing *packing) {
    const midge_convolution *shape = &packing->params.shape;
    return packing->is_depthwise ? packing->params.pixel_group * (uint32_t)shape->output_channels
                                 : (uint32_t)shape->group_outputs;
}

static uint32_t group_count(const midge_packing *packing) {
    const midge_convolution *shape = &packing->params.shape;
    return packing->is_depthwise ? 1 : (uint32_t)(shape->output_channels / shape->group_outputs);
}

uint64_t midge_packed_bytes(const midge_packing *packing) {
    return group_count(packing) * midge_panels_bytes(products_of(packing), group_columns(packing),
                                                     words_per_channel(packing));
}

// Converts consecutive weights into elements of the column. Returns the sum of quantised ones.
static uint32_t convert(const packer *self, size_t first_weight, size_t count,
                        size_t first_element) {
    if (self->products->depth == 1) {
        memcpy(self->column + first_element * sizeof(float),
               (const uint8_t *)self->weights.data + first_weight * sizeof(float),
               count * sizeof(float));
        return 0;
    }
    const midge_q8 format = self->packing->weight_format;
    const uint8_t *restrict weights = (const uint8_t *)self->weights.data + first_weight;
    uint32_t sum = 0;
    if (self->products->depth == 2) {
        int16_t *restrict elements = (int16_t *)(void *)self->column + first_element;
        for (size_t i = 0; i < count; i++) {
            const int32_t weight = midge_q8_load(weights[i], format);
            elements[i] = (int16_t)weight;
            sum += (uint32_t)weight;
        }
    } else {
        uint8_t *restrict elements = self->column + first_element;
        for (size_t i = 0; i < count; i++) {
            elements[i] = weights[i] ^ format.flip ^ 0x80;
            sum += (uint32_t)midge_q8_load(weights[i], format);
        }
    }
    return sum;
}

// Fills the column with a channel's words, and returns the sum of its quantised weights.
static uint32_t gather_column(const packer *self, size_t channel) {
    const midge_convolution *shape = &self->packing->params.shape;
    const midge_runs runs = midge_runs_of(shape, self->products);
    const size_t depth = self->products->depth, inputs = (size_t)shape->group_inputs;
    const size_t width = (size_t)shape->window.x.taps;
    uint32_t sum = 0;
    for (size_t y = 0, tap = 0; y < (size_t)shape->window.y.taps; y++) {
        for (size_t x = 0; x < width; x++, tap++) {
            const size_t element = self->packing->is_depthwise
                                       ? (y / depth * width + x) * depth + y % depth
                                       : (runs.taps > 1 ? y * runs.words * depth + x * inputs
                                                        : tap * runs.words * depth);
            sum += convert(
                self, channel * (size_t)shape->channel_stride + tap * (size_t)shape->tap_stride,
                inputs, element);
        }
    }
    return sum;
}

static void pack_channel(const packer *self, size_t channel, size_t panel_width, uint8_t *to) {
    // The input's zero point is taken out here, rather than from each input.
    uint32_t bias = 0;
    if (self->bias.data)
        memcpy(&bias, (const uint8_t *)self->bias.data + channel * sizeof bias, sizeof bias);
    bias -= gather_column(self, channel) * self->packing->params.input.zero_point;
    memcpy(to, &bias, sizeof bias);

    const size_t stride = panel_width * MIDGE_WORD_BYTES;
    const uint8_t *column = self->column;
    to += self->products->header_words * stride;
    for (size_t word = 0, words = self->words; word < words; word++)
        memcpy(to + word * stride, column + word * MIDGE_WORD_BYTES, MIDGE_WORD_BYTES);
}

static void pack_panel(const packer *self, size_t first_channel, size_t columns, uint8_t *panel) {
    const size_t channels = (size_t)self->packing->params.shape.output_channels;
    const size_t lanes = self->products->lanes, width = midge_round_up(columns, lanes);
    if (width > columns)
        memset(panel, 0, width * (self->products->header_words + self->words) * MIDGE_WORD_BYTES);
    for (size_t i = 0; i < columns; i++)
        pack_channel(self, (first_channel + i) % channels, width, panel + i * MIDGE_WORD_BYTES);

    for (size_t first = 0; self->products->depth > 1 && first < columns; first += lanes) {
        midge_multiplier multipliers[MIDGE_MAX_LANES] = {{0}};
        for (size_t i = first; i < MIDGE_MIN(first + lanes, columns); i++)
            multipliers[i - first] =
                midge_weighted_multiplier(&self->scales, (int32_t)((first_channel + i) % channels));
        self->packing->kernels->q8->pack_rescaler(
            multipliers,
            panel + (width + first * (self->products->header_words - 1u)) * MIDGE_WORD_BYTES);
    }
}

static midge_status fill(midge_node *node, const midge_recipe *recipe, void *constant) {
    const midge_packing *packing = recipe->argument;
    packer self = {
        .packing = packing,
        .products = products_of(packing),
        .weights = midge_node_input(node, MIDGE_WEIGHTED_WEIGHTS),
        .bias = midge_node_input(node, MIDGE_WEIGHTED_BIAS),
        .scales = midge_weighted_scales_of(node),
        .words = (size_t)words_per_channel(packing),
    };
    MIDGE_TRY(midge_node_read(node, &self.weights));
    MIDGE_TRY(midge_node_read(node, &self.bias));
    self.column =
        midge_allocate(node->graph->memory, MIDGE_TEMPORARY, self.words, MIDGE_WORD_BYTES);
    if (!self.column)
        return MIDGE_ERROR_MEMORY;
    memset(self.column, 0, self.words * MIDGE_WORD_BYTES);

    const size_t columns = group_columns(packing);
    const size_t panel =
        (size_t)self.products->lanes * (packing->is_depthwise ? 1 : self.products->panel_vectors);
    uint8_t *to = constant;
    for (size_t group = 0; group < group_count(packing); group++) {
        for (size_t first = 0; first < columns; first += panel) {
            const size_t count = MIDGE_MIN(columns - first, panel);
            pack_panel(&self, group * columns + first, count, to);
            to += midge_panels_bytes(self.products, (uint32_t)count, self.words);
        }
    }
    return MIDGE_OK;
}

midge_operand midge_pack(midge_node *node, const midge_packing *packing) {
    // A resize can change the number of groups, and with it the layout.
    const midge_convolution *shape = &packing->params.shape;
    const midge_product_kernels *products = products_of(packing);
    const uint32_t layout = products->lanes | (uint32_t)products->depth << 5;
    const midge_recipe recipe = {
        .fill = fill,
        .argument = packing,
        .variant = layout | (uint32_t)(shape->output_channels / shape->group_outputs) << 8,
        .bytes = (size_t)midge_packed_bytes(packing),
    };
    return midge_derive(node, &recipe);
}
