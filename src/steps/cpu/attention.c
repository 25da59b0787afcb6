// Keys are processed in blocks of 128, at fixed positions. If the mask removes a block from every
// row of a tile, that block is neither packed nor read.
//
// A row's result is the same, bit for bit, whichever tile it is in. Its softmax covers only its own
// range of keys, and the other keys in the tile's blocks get a weight of 0.

#include "steps/cpu/attention.h"

#include <math.h>
#include <string.h>

#include "steps/cpu/panels.h"
#include "steps/cpu/parts.h"

enum {
    TILE_ROWS = MIDGE_ATTENTION_TILE_ROWS,
    BLOCK_KEYS = 128,
    CACHE_LINE_BYTES = 64,
};

enum { KEYS, VALUES, SIDES }; // The right sides of the two products.

// A mask value at or below this removes its key. Converters write -infinity, or a large fraction of
// the lowest float. A milder value, such as -10000, could be outweighed by a score, so it is just
// added to the score.
#define REMOVING_MASK (-1e30f)

// Scratch memory ----------------------------------------------------------------------------------

// The size in bytes of each part of a thread's scratch memory, in the order of their addresses.
typedef struct {
    uint64_t queries;
    uint64_t sums; // Allocated twice: for the running total, and for one block's share of it.
    uint64_t scores;
    uint64_t sources;
    uint64_t panels[SIDES]; // The size of one slot's packed keys, and of its packed values.
    // Each slot holds one packed block. There are no slots if blocks are read unpacked, one if a
    // batch has one tile, and one for each block if several tiles reuse them.
    uint64_t slots;
    uint64_t score_stride; // In floats.
} scratch_sizes;

static uint64_t whole_lines(uint64_t bytes) {
    return (bytes + CACHE_LINE_BYTES - 1) / CACHE_LINE_BYTES * CACHE_LINE_BYTES;
}

static scratch_sizes sizes_for(const midge_vector_attention_params *params,
                               const midge_kernels *kernels) {
    const midge_attention_axis *axes = params->attention.axes;
    const uint32_t keys = (uint32_t)axes[MIDGE_AXIS_OF_KEYS].extent;
    const uint32_t depth = (uint32_t)axes[MIDGE_AXIS_OF_DEPTH].extent;
    const uint32_t value_depth = (uint32_t)axes[MIDGE_AXIS_OF_VALUE_DEPTH].extent;
    const uint64_t column_bytes = MIDGE_MIN(params->rows, TILE_ROWS) * sizeof(float);
    scratch_sizes sizes = {
        .queries = whole_lines(column_bytes * depth),
        .sums = whole_lines(column_bytes * value_depth),
        // An odd number of cache lines spreads the rows over the sets of the cache.
        .score_stride =
            (whole_lines((uint64_t)keys * sizeof(float)) | CACHE_LINE_BYTES) / sizeof(float),
    };
    sizes.scores = column_bytes * sizes.score_stride;
    // Pack only if there are enough rows to repay it. The cost of packing grows with the depth,
    // while the extra cost of an unpacked row does not.
    if (params->rows > 1 + depth / 8) {
        const midge_product_kernels *products = &kernels->f32->products;
        const uint32_t block = MIDGE_MIN(keys, BLOCK_KEYS);
        sizes.slots = params->rows > TILE_ROWS ? midge_divide_up(keys, BLOCK_KEYS) : 1;
        sizes.sources = whole_lines(sizes.slots * SIDES * sizeof(uint32_t));
        sizes.panels[KEYS] = midge_panels_bytes(products, block, depth);
        sizes.panels[VALUES] = midge_panels_bytes(products, value_depth, block);
    }
    return sizes;
}

uint64_t midge_attention_scratch_bytes(const midge_vector_attention_params *params,
                                       const midge_kernels *kernels) {
    const scratch_sizes sizes = sizes_for(params, kernels);
    return whole_lines(sizes.queries + 2 * sizes.sums + sizes.scores + sizes.sources +
                       sizes.slots * (sizes.panels[KEYS] + sizes.panels[VALUES]));
}

// What a task works with.
typedef struct {
    const midge_attention_params *params;
    const midge_kernels *kernels;
    size_t keys;
    size_t depth;
    size_t value_depth;
    scratch_sizes sizes;
    float *queries;
    float *sums;
    float *block_sums;
    float *scores;
    uint32_t *sources; // For each slot and side, the number of its packed block plus 1, or 0.
    uint8_t *panels[SIDES];
} workspace;

static void *take(uint8_t **memory, uint64_t bytes) {
    *memory += bytes;
    return *memory - bytes;
}

static workspace start_task(const midge_call *call, uint32_t worker) {
    const midge_vector_attention_params *params = call->params;
    const midge_attention_axis *axes = params->attention.axes;
    workspace self = {&params->attention,
                      call->context->kernels,
                      (size_t)axes[MIDGE_AXIS_OF_KEYS].extent,
                      (size_t)axes[MIDGE_AXIS_OF_DEPTH].extent,
                      (size_t)axes[MIDGE_AXIS_OF_VALUE_DEPTH].extent,
                      sizes_for(params, call->context->kernels)};
    uint8_t *memory = (uint8_t *)midge_call_operand(call, MIDGE_ATTENTION_SCRATCH) +
                      (size_t)worker * params->worker_bytes;
    self.queries = take(&memory, self.sizes.queries);
    self.sums = take(&memory, self.sizes.sums);
    self.block_sums = take(&memory, self.sizes.sums);
    self.scores = take(&memory, self.sizes.scores);
    self.sources = take(&memory, self.sizes.sources);
    for (size_t side = 0; side < SIDES; side++)
        self.panels[side] = take(&memory, self.sizes.slots * self.sizes.panels[side]);
    return self;
}

static size_t stride_of(const workspace *self, size_t axis, size_t tensor) {
    return (size_t)self->params->axes[axis].strides[tensor];
}

// The keys that a mask keeps ----------------------------------------------------------------------

typedef struct {
    size_t first;
    size_t end;
} key_range;

static bool has_contiguous_mask(const workspace *self) {
    return stride_of(self, MIDGE_AXIS_OF_KEYS, MIDGE_ATTENTION_MASK) == 1;
}

// Whether `count` adjacent elements of a mask are all the same, and remove their positions.
static bool removes_all(const midge_attention_params *params, const uint8_t *mask, size_t count) {
    const size_t size = midge_attention_mask_size(params);
    if (params->is_mask_boolean && (*mask != 0) != params->fills_where)
        return false;
    const float value = params->is_mask_boolean ? params->fill : *(const float *)(const void *)mask;
    return value * MIDGE_MIN(params->beta, 1.0f) <= REMOVING_MASK &&
           (count == 1 || !memcmp(mask, mask + size, (count - 1) * size));
}

// The range of keys that is left after trimming masked keys from both ends. A fully masked row
// keeps all its keys, since its softmax is uniform.
static key_range kept_keys(const workspace *self, const uint8_t *mask) {
    enum { LONGEST_STEP = 512 };
    const key_range all = {0, self->keys};
    // With one block, there are no products to save.
    if (!mask || self->keys <= BLOCK_KEYS || !has_contiguous_mask(self))
        return all;
    const size_t size = midge_attention_mask_size(self->params);
    key_range kept = all;
    if (removes_all(self->params, mask + (all.end - 1) * size, 1)) {
        for (size_t step = LONGEST_STEP; step; step /= 8) {
            while (kept.end >= step &&
                   removes_all(self->params, mask + (kept.end - step) * size, step))
                kept.end -= step;
        }
    }
    if (removes_all(self->params, mask, 1)) {
        for (size_t step = LONGEST_STEP; step; step /= 8) {
            while (kept.end - kept.first >= step &&
                   removes_all(self->params, mask + kept.first * size, step))
                kept.first += step;
        }
    }
    return kept.first < kept.end ? kept : all;
}

// Products ----------------------------------------------------------------------------------------

static const midge_map_numbers no_clamp = {.range = {-INFINITY, INFINITY}};

static void map(const workspace *self, midge_map_function function, float *a, const float *b,
                size_t count) {
    self->kernels->arrays->maps[function]((const uint8_t *)a, (const uint8_t *)b, (uint8_t *)a,
                                          count, &no_clamp);
}

// Computes a product whose right side is the block of keys or values that starts at `key`. If there
// are slots, the block is packed on its first use.
static void multiply(const workspace *self, size_t side, size_t key,
                     const midge_unpacked_product *product) {
    if (!self->sizes.slots) {
        self->kernels->arrays->multiply_unpacked(product);
        return;
    }
    const uint32_t block = (uint32_t)(key / BLOCK_KEYS);
    const size_t slot = self->sizes.slots > 1 ? block : 0;
    uint8_t *panels = self->panels[side] + slot * (size_t)self->sizes.panels[side];
    if (self->sources[slot * SIDES + side] != block + 1)
        midge_pack_floats(self->kernels, product->right, panels);
    self->sources[slot * SIDES + side] = block + 1;
    const uint32_t run_offset = 0;
    uint32_t offsets[TILE_ROWS];
    for (size_t row = 0; row < product->rows; row++)
        offsets[row] = (uint32_t)(row * product->left_stride * sizeof(float));
    self->kernels->f32->products.gemm(&(midge_gemm){
        .input = (const uint8_t *)product->left,
        .row_offsets = offsets,
        .run_offsets = &run_offset,
        .rows = (uint32_t)product->rows,
        .runs = 1,
        .run_words = (uint32_t)product->right.rows,
        .columns = (uint32_t)product->right.columns,
        .weights = panels,
        .output = (uint8_t *)product->output,
        .output_stride = product->output_stride * sizeof(float),
        .epilogue = {no_clamp.range},
    });
}

static void compute_scores(const workspace *self, const float *keys, size_t rows, key_range range) {
    const size_t key_stride = stride_of(self, MIDGE_AXIS_OF_KEYS, MIDGE_ATTENTION_KEY);
    for (size_t key = range.first; key < range.end; key += BLOCK_KEYS) {
        const midge_float_matrix block = {
            keys + key * key_stride, self->depth, MIDGE_MIN(range.end - key, BLOCK_KEYS),
            stride_of(self, MIDGE_AXIS_OF_DEPTH, MIDGE_ATTENTION_KEY), key_stride};
        multiply(self, KEYS, key,
                 &(midge_unpacked_product){self->queries, self->depth, rows, block,
                                           self->scores + key, (size_t)self->sizes.score_stride});
    }
}

static void weigh_values(const workspace *self, const float *values, size_t rows, key_range range) {
    const size_t key_stride = stride_of(self, MIDGE_AXIS_OF_KEYS, MIDGE_ATTENTION_VALUE);
    for (size_t key = range.first; key < range.end; key += BLOCK_KEYS) {
        const midge_float_matrix block = {
            values + key * key_stride, MIDGE_MIN(range.end - key, BLOCK_KEYS), self->value_depth,
            key_stride, stride_of(self, MIDGE_AXIS_OF_VALUE_DEPTH, MIDGE_ATTENTION_VALUE)};
        float *sums = key == range.first ? self->sums : self->block_sums;
        multiply(self, VALUES, key,
                 &(midge_unpacked_product){self->scores + key, (size_t)self->sizes.score_stride,
                                           rows, block, sums, self->value_depth});
        if (sums != self->sums)
            map(self, MIDGE_MAP_ADD, self->sums, sums, rows * self->value_depth);
    }
}

// Tiles -------------------------------------------------------------------------------------------

static void copy_scaled(const workspace *self, const float *from, size_t from_stride, float factor,
                        size_t count, float *to, size_t to_stride) {
    if (from_stride == 1 && to_stride == 1) {
        self->kernels->arrays->scale_row(from, count, factor, to);
        return;
    }
    for (size_t i = 0; i < count; i++)
        to[i * to_stride] = from[i * from_stride] * factor;
}

// Turns one row's scores into unnormalised softmax weights, and returns their sum. Keys in
// `computed` but outside `kept` get the weight 0. The caller divides the output by the sum, which
// is cheaper than dividing each weight.
static float compute_weights(const workspace *self, const uint8_t *mask, key_range kept,
                             key_range computed, float *row) {
    const midge_attention_params *params = self->params;
    const midge_array_kernels *arrays = self->kernels->arrays;
    const size_t count = kept.end - kept.first;
    float *scores = row + kept.first;
    if (params->cap != 0) {
        map(self, MIDGE_MAP_TANH, scores, scores, count);
        arrays->scale_row(scores, count, params->cap, scores);
    }
    if (mask && !has_contiguous_mask(self))
        midge_mask_scores(params, mask, row);
    else if (mask && params->is_mask_boolean)
        arrays->fill_masked(scores, count, mask + kept.first, params->fills_where, params->fill);
    else if (mask)
        map(self, MIDGE_MAP_ADD, scores, (const float *)(const void *)mask + kept.first, count);
    if (computed.first < kept.first)
        memset(row + computed.first, 0, (kept.first - computed.first) * sizeof *row);
    if (kept.end < computed.end)
        memset(row + kept.end, 0, (computed.end - kept.end) * sizeof *row);
    return arrays->exponentiate_row(scores, count, params->beta, scores);
}

static void attend(const workspace *self, const midge_attention_row *rows, size_t count) {
    const midge_attention_params *params = self->params;
    const float scale = params->cap != 0 ? params->scale / params->cap : params->scale;
    key_range kept[TILE_ROWS], computed = {self->keys, 0};
    for (size_t i = 0; i < count; i++) {
        kept[i] =
            i && rows[i].mask == rows[i - 1].mask ? kept[i - 1] : kept_keys(self, rows[i].mask);
        computed.first = MIDGE_MIN(computed.first, kept[i].first);
        computed.end = MIDGE_MAX(computed.end, kept[i].end);
        copy_scaled(self, rows[i].query,
                    stride_of(self, MIDGE_AXIS_OF_DEPTH, MIDGE_ATTENTION_QUERY), scale, self->depth,
                    self->queries + i * self->depth, 1);
    }
    computed.first -= computed.first % BLOCK_KEYS;
    computed.end = MIDGE_MIN(midge_round_up(computed.end, BLOCK_KEYS), self->keys);

    compute_scores(self, rows->keys, count, computed);
    float totals[TILE_ROWS];
    for (size_t i = 0; i < count; i++)
        totals[i] = compute_weights(self, rows[i].mask, kept[i], computed,
                                    self->scores + i * (size_t)self->sizes.score_stride);
    weigh_values(self, rows->values, count, computed);
    for (size_t i = 0; i < count; i++)
        copy_scaled(self, self->sums + i * self->value_depth, 1, 1 / totals[i], self->value_depth,
                    rows[i].output,
                    stride_of(self, MIDGE_AXIS_OF_VALUE_DEPTH, MIDGE_ATTENTION_OUTPUT));
}

// A task computes several whole batches, or some of the tiles of one batch. Tasks that share a
// batch take its tiles round-robin, since a causal mask makes the later tiles slower.
static void run_task(const void *job, uint32_t task, uint32_t worker) {
    const midge_call *call = job;
    const midge_vector_attention_params *params = call->params;
    const workspace self = start_task(call, worker);
    const midge_part batches =
        midge_part_of(params->batches, 1, params->batch_parts, task / params->tile_parts);
    midge_attention_cursor cursor =
        midge_attention_cursor_at(call, self.params, (uint32_t)batches.first * params->rows);
    midge_attention_row rows[TILE_ROWS];
    for (size_t batch = 0; batch < batches.count && midge_should_continue(call); batch++) {
        memset(self.sources, 0, (size_t)self.sizes.sources);
        for (uint32_t tile = 0; tile * TILE_ROWS < params->rows; tile++) {
            const uint32_t count = MIDGE_MIN(params->rows - tile * TILE_ROWS, TILE_ROWS);
            for (uint32_t i = 0; i < count; i++)
                rows[i] = midge_take_attention_row(&cursor);
            if (tile % params->tile_parts == task % params->tile_parts &&
                midge_should_continue(call))
                attend(&self, rows, count);
        }
    }
}

static midge_status run(const midge_call *call) {
    const midge_vector_attention_params *params = call->params;
    midge_parallel_for(call->context->parallel, run_task, call,
                       params->batch_parts * params->tile_parts);
    return MIDGE_OK;
}

const midge_step_kind midge_step_vector_attention = {
    .run = run, .name = "vector_attention", .operand_count = MIDGE_ATTENTION_OPERANDS};
