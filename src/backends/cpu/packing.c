#include "backends/cpu/packing.h"

#include <string.h>

#include "backends/cpu/stored_weights.h"
#include "backends/cpu/winograd.h"
#include "numeric/saturated_bias.h"
#include "steps/cpu/many_rows.h"

// Sizes -------------------------------------------------------------------------------------------

static uint64_t words_per_column(const midge_arrangement *layer) {
    const midge_convolution *shape = &layer->params.shape;
    if (layer->method == MIDGE_BY_DEPTHWISE)
        return midge_depthwise_words(&shape->window, midge_layer_products(layer));
    if (layer->method == MIDGE_BY_WINOGRAD)
        return midge_plane_count(layer->params.winograd_block) *
               (uint64_t)(shape->input_channels / midge_layer_products(layer)->depth);
    const midge_runs runs = midge_runs_of(shape, midge_layer_products(layer));
    return midge_stored_words(midge_layer_products(layer), (uint64_t)runs.count * runs.words);
}

// Depthwise is packed as a single group, whose channels are repeated `pixel_group` times.
static uint32_t group_columns(const midge_arrangement *layer) {
    const midge_convolution *shape = &layer->params.shape;
    return layer->method == MIDGE_BY_DEPTHWISE
               ? layer->params.pixel_group * (uint32_t)shape->output_channels
               : (uint32_t)shape->group_outputs;
}

static uint32_t group_count(const midge_arrangement *layer) {
    const midge_convolution *shape = &layer->params.shape;
    return layer->method == MIDGE_BY_DEPTHWISE
               ? 1
               : (uint32_t)(shape->output_channels / shape->group_outputs);
}

uint64_t midge_packed_bytes(const midge_arrangement *layer) {
    const midge_product_kernels *products = midge_layer_products(layer);
    return group_count(layer) *
               midge_panels_bytes(products, group_columns(layer), words_per_column(layer)) +
           (layer->method == MIDGE_BY_GEMM ? midge_limits_bytes(&layer->params, products) : 0);
}

// Columns -----------------------------------------------------------------------------------------

typedef struct {
    const midge_arrangement *layer;
    const midge_product_kernels *products;
    const void *weights;
    const uint8_t *biases;
    midge_weighted_scales scales; // Unless the weights are floats.
    midge_runs runs;
    size_t words; // For each column.
    size_t element_bytes;
    uint8_t flip;     // XORed with each weight that is stored as a byte.
    uint8_t *columns; // For each thread, room for one vector's worth of columns.
    uint8_t *panels;
} packer;

// Copies bytes, XORed with `flip`, and returns the sum of the signed ones. It sums pieces of them
// in 16 bits, which compilers vectorise twice as well.
static inline uint32_t copy_bytes(const uint8_t *restrict from, size_t count, size_t stride,
                                  uint8_t flip, uint8_t *restrict to) {
    enum { PIECE = 256 };
    uint32_t sum = (uint32_t)count * (uint32_t)INT8_MIN;
    for (size_t first = 0; first < count; first += PIECE) {
        uint16_t part = 0;
        for (size_t i = first; i < MIDGE_MIN(first + PIECE, count); i++) {
            to[i] = from[i * stride] ^ flip;
            part = (uint16_t)(part + (uint8_t)(from[i * stride] ^ 0x80));
        }
        sum += part;
    }
    return sum;
}

// 16-bit elements have the zero point subtracted here. Bytes would overflow, so they keep it until
// the run. Returns the sum of (weight - zero point).
static inline uint32_t convert_integers(const packer *self, const int8_t *restrict weights,
                                        size_t count, size_t stride, uint8_t *restrict elements) {
    const int32_t zero_point = self->layer->weights_zero_point;
    if (self->element_bytes == 1)
        return copy_bytes((const uint8_t *)weights, count, stride, self->flip, elements) -
               (uint32_t)count * (uint32_t)zero_point;
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        ((int16_t *)(void *)elements)[i] = (int16_t)(weights[i * stride] - zero_point);
        sum += (uint32_t)(weights[i * stride] - zero_point);
    }
    return sum;
}

// The byte that a weight of 0 is filled with.
static uint8_t zero_byte(const packer *self) {
    return self->element_bytes == 1 ? (uint8_t)self->layer->weights_zero_point ^ self->flip : 0;
}

// Converts the weights of one tap into elements. A negative `tap` gives zero weights. Returns the
// sum of the weights if they are quantised. A stride of 1 has its own branch, so that compilers
// vectorise it.
static uint32_t convert(const packer *self, ptrdiff_t tap, uint8_t *elements) {
    const size_t count = (size_t)self->layer->params.shape.group_inputs,
                 stride = (size_t)self->layer->input_stride;
    if (tap < 0) {
        memset(elements, zero_byte(self), count * self->element_bytes);
        return 0;
    }
    if (self->products->depth > 1) {
        const int8_t *weights = (const int8_t *)self->weights + tap;
        if (count == 1) // As in every depthwise layer.
            return convert_integers(self, weights, 1, 1, elements);
        return stride == 1 ? convert_integers(self, weights, count, 1, elements)
                           : convert_integers(self, weights, count, stride, elements);
    }
    const float *weights = (const float *)self->weights + tap;
    if (stride == 1)
        memcpy(elements, weights, count * sizeof *weights);
    for (size_t i = 0; stride != 1 && i < count; i++)
        ((float *)(void *)elements)[i] = weights[i * stride];
    return 0;
}

// Writes a column's words, and returns the sum of its quantised weights.
static uint32_t gather_column(const packer *self, size_t column, uint8_t *words) {
    const midge_arrangement *layer = self->layer;
    const midge_convolution *shape = &layer->params.shape;
    // Divide rarely and in 32 bits, since 64-bit division is slow on many processors.
    const uint32_t depth = self->products->depth;
    const uint32_t pixel = (uint32_t)column / (uint32_t)layer->channels;
    const ptrdiff_t channel =
        (ptrdiff_t)((uint32_t)column % (uint32_t)layer->channels) * layer->channel_stride;
    const size_t width = (size_t)shape->window.x.taps, run = (size_t)self->runs.words * depth;
    const bool is_depthwise = layer->method == MIDGE_BY_DEPTHWISE, adjoin = self->runs.taps > 1;
    const size_t step = is_depthwise ? depth : adjoin ? (size_t)shape->group_inputs : run;
    uint32_t sum = 0;
    for (uint32_t y = 0; y < (uint32_t)shape->window.y.taps; y++) {
        const ptrdiff_t row = midge_tap_offset(&layer->y, y, pixel);
        const size_t first =
            is_depthwise ? y / depth * width * depth + y % depth : y * (adjoin ? run : width * run);
        for (size_t x = 0; x < width; x++) {
            const ptrdiff_t tap = midge_tap_offset(&layer->x, x, pixel);
            sum += convert(self, row < 0 || tap < 0 ? -1 : channel + row + tap,
                           words + (first + x * step) * self->element_bytes);
        }
    }
    return sum;
}

// Like gather_column, but transforms the taps if the layer uses Winograd's method.
static uint32_t make_column(const packer *self, size_t column, uint8_t *words) {
    if (self->layer->method != MIDGE_BY_WINOGRAD)
        return gather_column(self, column, words);
    uint8_t *taps = self->columns + self->products->lanes * self->words * MIDGE_WORD_BYTES;
    const uint32_t sum = gather_column(self, column, taps);
    midge_transform_filter(self->layer, taps, words);
    return sum;
}

// Panels ------------------------------------------------------------------------------------------

static void put_word(uint8_t *vectors, size_t lanes, size_t vector, size_t lane, const void *word) {
    memcpy(vectors + (vector * lanes + lane) * MIDGE_WORD_BYTES, word, MIDGE_WORD_BYTES);
}

static int32_t input_zero_point(const midge_arrangement *layer) {
    const uint8_t byte = layer->params.input.zero_point;
    return midge_q8_for(layer->kernels, &layer->params)->has_signed_inputs ? (int8_t)byte : byte;
}

static size_t step_words(const midge_arrangement *layer) {
    return layer->method == MIDGE_BY_DEPTHWISE ? 1 : midge_layer_products(layer)->step_words;
}

// Packs up to a vector of columns, as vector number `vector` of a panel that has `width` columns.
static void pack_vector(const packer *self, size_t first, size_t count, size_t vector, size_t width,
                        uint8_t *panel) {
    const midge_tiled_params *params = &self->layer->params;
    const size_t lanes = self->products->lanes, column_bytes = self->words * MIDGE_WORD_BYTES;
    uint8_t *rescaler =
        panel + (width + vector * lanes * (self->products->header_words - 1u)) * MIDGE_WORD_BYTES;
    midge_multiplier multipliers[MIDGE_MAX_LANES] = {{0}};
    for (size_t lane = 0; lane < count; lane++) {
        const size_t column =
            params->is_in_strips ? midge_zipped_column(self->products, first + lane) : first + lane;
        const uint32_t sum = make_column(self, column, self->columns + lane * column_bytes);
        // This makes up for what Winograd's kernels subtract from the inputs.
        const uint32_t centre = params->winograd_block ? sum * MIDGE_WINOGRAD_CENTRE : 0;
        const int32_t channel = (int32_t)column % self->layer->channels;
        const uint8_t *bias = self->biases + (size_t)channel * MIDGE_WORD_BYTES;
        if (params->type == MIDGE_TILED_F32) {
            put_word(panel, lanes, vector, lane, bias);
        } else if (params->type == MIDGE_TILED_HYBRID) {
            const float scale = midge_weight_scale(&self->scales, channel, 0);
            put_word(panel, lanes, vector, lane, &centre);
            put_word(rescaler, lanes, MIDGE_HYBRID_WEIGHT_SUMS, lane, &sum);
            put_word(rescaler, lanes, MIDGE_HYBRID_SCALES, lane, &scale);
            put_word(rescaler, lanes, MIDGE_HYBRID_BIASES, lane, bias);
        } else if (params->type == MIDGE_TILED_Q8) {
            int32_t q8_bias = *(const int32_t *)(const void *)bias;
            multipliers[lane] = midge_weighted_multiplier(&self->scales, channel);
            midge_replace_saturated_bias(&q8_bias, &multipliers[lane]);
            // Fold the input's zero point into the bias, so that no run has to subtract it.
            const uint32_t start =
                (uint32_t)q8_bias + centre - sum * (uint32_t)input_zero_point(self->layer);
            put_word(panel, lanes, vector, lane, &start);
        }
    }
    if (params->type == MIDGE_TILED_Q8)
        midge_q8_for(self->layer->kernels, params)->pack_rescaler(multipliers, rescaler);
    memset(self->columns + count * column_bytes, self->flip ? zero_byte(self) : 0,
           (lanes - count) * column_bytes);
    midge_place_columns(self->layer->kernels, (midge_columns){self->columns, lanes, self->words},
                        step_words(self->layer), vector * lanes, width,
                        panel + self->products->header_words * width * MIDGE_WORD_BYTES);
}

static size_t full_panel_columns(const packer *self) {
    return self->layer->method == MIDGE_BY_DEPTHWISE ? self->products->lanes
                                                     : midge_panel_columns(self->products);
}

static size_t panels_in_group(const packer *self) {
    return midge_divide_up(group_columns(self->layer), full_panel_columns(self));
}

// A thread gathers one vector of columns at a time.
size_t midge_packing_scratch_bytes(const midge_arrangement *layer) {
    const size_t spare = layer->method == MIDGE_BY_WINOGRAD ? 2 : 0; // For make_column.
    return (midge_layer_products(layer)->lanes + spare) * (size_t)words_per_column(layer) *
           MIDGE_WORD_BYTES;
}

// A task packs one panel. Only the last of a group can be narrower than the rest.
static void pack_panel(const void *job, uint32_t task, uint32_t worker) {
    packer self = *(const packer *)job;
    self.columns += worker * midge_packing_scratch_bytes(self.layer);
    const uint32_t columns = group_columns(self.layer);
    const size_t lanes = self.products->lanes, full = full_panel_columns(&self);
    const size_t group = task / panels_in_group(&self),
                 first = task % panels_in_group(&self) * full;
    const size_t count = MIDGE_MIN(columns - first, full), width = midge_round_up(count, lanes);
    uint8_t *panel =
        self.panels + (size_t)(group * midge_panels_bytes(self.products, columns, self.words) +
                               midge_panels_bytes(self.products, (uint32_t)first, self.words));
    memset(panel, 0, width * self.products->header_words * MIDGE_WORD_BYTES);
    for (size_t done = 0; done < count; done += lanes)
        pack_vector(&self, group * columns + first + done, MIDGE_MIN(count - done, lanes),
                    done / lanes, width, panel);
}

void midge_pack_panels(const midge_packing *job) {
    const midge_arrangement *layer = job->layer;
    packer self = {layer,
                   midge_layer_products(layer),
                   job->weights,
                   job->biases,
                   job->scales,
                   .runs = midge_runs_of(&layer->params.shape, midge_layer_products(layer)),
                   .words = (size_t)words_per_column(layer),
                   .columns = job->scratch,
                   .panels = job->panels};
    const bool has_byte_panels = self.products->depth == 2 && layer->method == MIDGE_BY_GEMM;
    self.element_bytes = has_byte_panels ? 1 : MIDGE_WORD_BYTES / self.products->depth;
    self.flip = has_byte_panels ? 0x80 : 0;
    // Kernels that multiply bytes leave a run's padding out of their row sums, so it must be 0.
    memset(self.columns, has_byte_panels ? zero_byte(&self) : 0,
           job->threads * midge_packing_scratch_bytes(layer));
    midge_parallel_for(job->parallel, pack_panel, &self,
                       group_count(layer) * (uint32_t)panels_in_group(&self));
    if (layer->method == MIDGE_BY_GEMM)
        midge_pack_limits(&layer->params, self.products, job->parallel, job->panels);
}

static midge_status fill(midge_node *node, const midge_recipe *recipe, void *constant) {
    const midge_arrangement *layer = recipe->argument;
    const void *weights;
    const void *biases;
    MIDGE_TRY(midge_read_weights(node, &weights));
    MIDGE_TRY(midge_read_bias(node, &biases));

    midge_packing job = {layer, weights, biases, .panels = constant};
    if (layer->params.type != MIDGE_TILED_F32)
        job.scales = midge_weighted_scales_of(node);
    // The weights are divided by panels, so threads help only if there are several.
    const size_t scratch_bytes = midge_packing_scratch_bytes(layer);
    if (group_count(layer) * group_columns(layer) >
        midge_panel_columns(midge_layer_products(layer)))
        job.parallel = midge_fill_threads(node, recipe->bytes);
    job.threads = job.parallel ? node->graph->settings->threads : 1;
    job.scratch = midge_allocate(node->graph->memory, MIDGE_TEMPORARY, job.threads, scratch_bytes);
    if (!job.scratch)
        return MIDGE_ERROR_MEMORY;
    midge_pack_panels(&job);
    return MIDGE_OK;
}

// The key under which packed weights are shared. It holds everything that can differ between two
// packings of equal nodes. That includes the number of groups, which a resize can change.
static uint64_t key_of(const midge_arrangement *layer) {
    const midge_convolution *shape = &layer->params.shape;
    const midge_variant variant = layer->variant;
    const uint32_t groups = (uint32_t)(shape->output_channels / shape->group_outputs);
    return (uint64_t)groups << 32 | (uint32_t)variant.phase << 24 |
           (uint32_t)variant.merged_pixels << 16 | (uint32_t)variant.rows << 12 |
           (uint32_t)layer->method << 8 | midge_kernels_number(layer->kernels);
}

midge_operand midge_pack(midge_node *node, const midge_arrangement *layer) {
    return midge_derive(
        node, &(midge_recipe){fill, layer, key_of(layer), (size_t)midge_packed_bytes(layer)});
}
