// A tile is computed in one of two ways. With many rows, each row takes a lane of the vectors, and
// the keys go by in blocks: see kernels/attention.h. With few rows, as when a language model
// decodes, most lanes would be idle, so each row has whole vectors to itself.
//
// Either way, a removed key adds exactly 0 to each sum. So a row's bits do not depend on which keys
// the other rows of its tile keep.

#include "steps/cpu/attention.h"

#include <float.h>
#include <string.h>

#include "steps/cpu/attention_mask.h"
#include "steps/cpu/parts.h"

enum {
    BLOCK_KEYS = 96, // A block's scores then stay in the first-level cache.
    CACHE_LINE_BYTES = 64,
};

// Scratch memory ----------------------------------------------------------------------------------

// The size in bytes of each part of a thread's scratch memory, in the order of their addresses.
typedef struct {
    uint64_t summaries; // One for each row of a batch, since batches often share their masks.
    uint64_t queries;
    uint64_t scores;
    uint64_t sums;
    uint64_t arrays; // For a column tile: contiguous copies of its columns.
} scratch_sizes;

static size_t extent_of(const midge_attention_params *params, size_t axis) {
    return (size_t)params->axes[axis].extent;
}

static bool are_few(size_t rows, const midge_kernels *kernels) {
    return 2 * rows < kernels->f32->products.lanes;
}

static uint64_t whole_lines(uint64_t bytes) {
    return (bytes + CACHE_LINE_BYTES - 1) / CACHE_LINE_BYTES * CACHE_LINE_BYTES;
}

static scratch_sizes sizes_for(const midge_vector_attention_params *params,
                               const midge_kernels *kernels) {
    const uint64_t keys = extent_of(&params->attention, MIDGE_AXIS_OF_KEYS);
    const uint64_t depth = extent_of(&params->attention, MIDGE_AXIS_OF_DEPTH);
    const uint64_t value_depth = extent_of(&params->attention, MIDGE_AXIS_OF_VALUE_DEPTH);
    const uint64_t few = MIDGE_MIN(params->rows, kernels->f32->products.lanes / 2u) * sizeof(float);
    const uint64_t many = are_few(params->rows, kernels) ? 0 : MIDGE_TILE_STRIDE * sizeof(float);
    return (scratch_sizes){
        params->has_mask ? whole_lines((uint64_t)params->rows * sizeof(midge_mask_summary)) : 0,
        whole_lines(MIDGE_MAX(few, many) * depth),
        whole_lines(MIDGE_MAX(few * keys, many * MIDGE_MIN(keys, BLOCK_KEYS))),
        whole_lines(MIDGE_MAX(few, many) * value_depth),
        many * MIDGE_MAX(MIDGE_MAX(depth, value_depth), BLOCK_KEYS),
    };
}

uint64_t midge_attention_scratch_bytes(const midge_vector_attention_params *params,
                                       const midge_kernels *kernels) {
    const scratch_sizes sizes = sizes_for(params, kernels);
    return sizes.summaries + sizes.queries + sizes.scores + sizes.sums + sizes.arrays;
}

// What a task works with.
typedef struct {
    const midge_attention_params *params;
    const midge_kernels *kernels;
    size_t depth;
    size_t value_depth;
    float scale; // For the queries.
    midge_mask_summary *summaries;
    float *queries;
    float *scores;
    float *sums;
    float *arrays;
} workspace;

static void *take(uint8_t **memory, uint64_t bytes) {
    *memory += bytes;
    return *memory - bytes;
}

static workspace workspace_of(const midge_call *call, uint32_t worker) {
    const midge_vector_attention_params *params = call->params;
    const midge_attention_params *attention = &params->attention;
    workspace self = {attention, call->context->kernels, extent_of(attention, MIDGE_AXIS_OF_DEPTH),
                      extent_of(attention, MIDGE_AXIS_OF_VALUE_DEPTH),
                      midge_query_factor(attention)};
    const scratch_sizes sizes = sizes_for(params, self.kernels);
    uint8_t *memory = (uint8_t *)midge_call_operand(call, MIDGE_ATTENTION_SCRATCH) +
                      (size_t)worker * params->worker_bytes;
    self.summaries = take(&memory, sizes.summaries);
    self.queries = take(&memory, sizes.queries);
    self.scores = take(&memory, sizes.scores);
    self.sums = take(&memory, sizes.sums);
    self.arrays = take(&memory, sizes.arrays);
    return self;
}

// What both ways share ----------------------------------------------------------------------------

// Some rows of one batch.
typedef struct {
    const midge_attention_row *rows;
    const midge_mask_summary *masks;
    size_t count;
} query_tile;

static size_t stride_of(const workspace *self, size_t axis, size_t tensor) {
    return (size_t)self->params->axes[axis].strides[tensor];
}

// The keys that any row of the tile keeps.
static midge_key_range kept_by_any(query_tile tile) {
    midge_key_range keys = {.first = SIZE_MAX};
    for (size_t i = 0; i < tile.count; i++) {
        keys.first = MIDGE_MIN(keys.first, tile.masks[i].kept.first);
        keys.end = MIDGE_MAX(keys.end, tile.masks[i].kept.end);
    }
    return keys;
}

// The keys or the values, as a matrix with a row for each of `keys`.
static midge_float_matrix matrix_of(const workspace *self, query_tile tile, size_t tensor,
                                    midge_key_range keys) {
    const bool is_key = tensor == MIDGE_ATTENTION_KEY;
    const size_t axis = is_key ? MIDGE_AXIS_OF_DEPTH : MIDGE_AXIS_OF_VALUE_DEPTH;
    const size_t key_stride = stride_of(self, MIDGE_AXIS_OF_KEYS, tensor);
    return (midge_float_matrix){(is_key ? tile.rows->keys : tile.rows->values) +
                                    keys.first * key_stride,
                                keys.end - keys.first, extent_of(self->params, axis), key_stride,
                                stride_of(self, axis, tensor)};
}

static midge_float_matrix transposed(midge_float_matrix matrix) {
    return (midge_float_matrix){matrix.start, matrix.columns, matrix.rows, matrix.column_stride,
                                matrix.row_stride};
}

static void copy_scaled(const workspace *self, const float *from, size_t from_stride, float factor,
                        size_t count, float *to, size_t to_stride) {
    if (from_stride == 1 && to_stride == 1) {
        self->kernels->arrays->scale_row(from, count, factor, to);
        return;
    }
    for (size_t i = 0; i < count; i++)
        to[i * to_stride] = from[i * from_stride] * factor;
}

static size_t query_stride(const workspace *self) {
    return stride_of(self, MIDGE_AXIS_OF_DEPTH, MIDGE_ATTENTION_QUERY);
}

static size_t output_stride(const workspace *self) {
    return stride_of(self, MIDGE_AXIS_OF_VALUE_DEPTH, MIDGE_ATTENTION_OUTPUT);
}

// Few rows ----------------------------------------------------------------------------------------

// Turns a row's scores for `keys` into unnormalised softmax weights, and returns their sum.
static float weigh_row(const workspace *self, const midge_mask_summary *mask, midge_key_range keys,
                       float *row) {
    const midge_array_kernels *arrays = self->kernels->arrays;
    const size_t before = mask->kept.first - keys.first, count = mask->kept.end - mask->kept.first;
    memset(row, 0, before * sizeof *row);
    float *scores = row + before;
    memset(scores + count, 0, (keys.end - mask->kept.end) * sizeof *row);
    midge_apply_cap(self->params, self->kernels, count, scores);
    midge_apply_mask(self->params, self->kernels, mask, mask->kept, scores);
    return arrays->exponentiate_row(scores, count, self->params->beta, scores);
}

static void attend_few(const workspace *self, query_tile tile) {
    for (size_t i = 0; i < tile.count; i++)
        copy_scaled(self, tile.rows[i].query, query_stride(self), self->scale, self->depth,
                    self->queries + i * self->depth, 1);
    midge_key_range keys = kept_by_any(tile);
    keys.first -= keys.first % MIDGE_MAX_LANES; // Each key then keeps to its own lane.
    const size_t count = keys.end - keys.first;
    self->kernels->arrays->multiply_unpacked(&(midge_unpacked_product){
        self->queries, self->depth, tile.count,
        transposed(matrix_of(self, tile, MIDGE_ATTENTION_KEY, keys)), self->scores, count});
    float totals[MIDGE_MAX_LANES / 2];
    for (size_t i = 0; i < tile.count; i++)
        totals[i] = weigh_row(self, &tile.masks[i], keys, self->scores + i * count);
    self->kernels->arrays->multiply_unpacked(&(midge_unpacked_product){
        self->scores, count, tile.count, matrix_of(self, tile, MIDGE_ATTENTION_VALUE, keys),
        self->sums, self->value_depth});
    for (size_t i = 0; i < tile.count; i++)
        copy_scaled(self, self->sums + i * self->value_depth, 1, 1 / totals[i], self->value_depth,
                    tile.rows[i].output, output_stride(self));
}

// Many rows ---------------------------------------------------------------------------------------

static void gather_queries(const workspace *self, query_tile tile) {
    const float *arrays[MIDGE_TILE_COLUMNS] = {NULL};
    for (size_t i = 0; i < tile.count; i++) {
        float *copy = self->arrays + i * self->depth;
        arrays[i] = query_stride(self) == 1 ? tile.rows[i].query : copy;
        if (arrays[i] == copy)
            copy_scaled(self, tile.rows[i].query, query_stride(self), 1, self->depth, copy, 1);
    }
    self->kernels->attention->gather_columns(arrays, tile.count, self->depth, self->scale,
                                             self->queries);
}

static void scatter_outputs(const workspace *self, query_tile tile, const float *totals) {
    float *arrays[MIDGE_TILE_COLUMNS];
    for (size_t i = 0; i < tile.count; i++)
        arrays[i] =
            output_stride(self) == 1 ? tile.rows[i].output : self->arrays + i * self->value_depth;
    self->kernels->attention->scatter_columns(self->sums, tile.count, self->value_depth, totals,
                                              arrays);
    for (size_t i = 0; output_stride(self) != 1 && i < tile.count; i++)
        copy_scaled(self, arrays[i], 1, 1, self->value_depth, tile.rows[i].output,
                    output_stride(self));
}

// Masks are stored by rows, so the scores that they change are transposed, masked and transposed
// back. With a causal mask, those are only the scores near the diagonal.
static void mask_block(const workspace *self, query_tile tile, midge_key_range block) {
    midge_key_range keys = {block.end, block.end};
    for (size_t i = 0; i < tile.count; i++)
        keys.first = MIDGE_MIN(keys.first, tile.masks[i].kept.first > block.first
                                               ? block.first
                                               : MIDGE_MAX(tile.masks[i].plain_end, block.first));
    if (keys.first == keys.end)
        return;
    float *scores = self->scores + (keys.first - block.first) * MIDGE_TILE_STRIDE;
    float *arrays[MIDGE_TILE_COLUMNS];
    for (size_t i = 0; i < tile.count; i++)
        arrays[i] = self->arrays + i * BLOCK_KEYS;
    const midge_attention_kernels *kernels = self->kernels->attention;
    kernels->scatter_columns(scores, tile.count, keys.end - keys.first, NULL, arrays);
    for (size_t i = 0; i < tile.count; i++)
        midge_apply_mask(self->params, self->kernels, &tile.masks[i], keys, arrays[i]);
    kernels->gather_columns((const float *const *)arrays, tile.count, keys.end - keys.first, 1,
                            scores);
}

static void attend_block(const workspace *self, query_tile tile, midge_key_range block,
                         bool is_first, midge_running_softmax *softmax) {
    const midge_attention_kernels *kernels = self->kernels->attention;
    const size_t keys = block.end - block.first;
    kernels->multiply(&(midge_tile_product){matrix_of(self, tile, MIDGE_ATTENTION_KEY, block),
                                            self->queries, tile.count, NULL, self->scores});
    for (size_t key = 0; self->params->cap != 0 && key < keys; key++)
        midge_apply_cap(self->params, self->kernels, tile.count,
                        self->scores + key * MIDGE_TILE_STRIDE);
    if (tile.rows->mask)
        mask_block(self, tile, block);
    kernels->exponentiate(self->scores, tile.count, keys, self->params->beta, softmax);
    kernels->multiply(&(midge_tile_product){
        transposed(matrix_of(self, tile, MIDGE_ATTENTION_VALUE, block)), self->scores, tile.count,
        is_first ? NULL : softmax->factors, self->sums});
}

static void attend_many(const workspace *self, query_tile tile) {
    midge_running_softmax softmax = {.totals = {0}};
    for (size_t i = 0; i < MIDGE_TILE_COLUMNS; i++)
        softmax.greatest[i] = -FLT_MAX;
    gather_queries(self, tile);
    const midge_key_range keys = kept_by_any(tile);
    for (midge_key_range block = {keys.first}; block.first < keys.end; block.first = block.end) {
        block.end = MIDGE_MIN(midge_round_up(block.first + 1, BLOCK_KEYS), keys.end);
        attend_block(self, tile, block, block.first == keys.first, &softmax);
    }
    scatter_outputs(self, tile, softmax.totals);
    // A total is 0 only if every score was -infinity. The other way makes such a row uniform.
    for (size_t i = 0; i < tile.count; i++) {
        if (softmax.totals[i] == 0)
            attend_few(self, (query_tile){tile.rows + i, tile.masks + i, 1});
    }
}

// Tasks -------------------------------------------------------------------------------------------

// The summary of the mask of a batch's row number `row`. `previous` may be NULL.
static midge_mask_summary summary_of(const workspace *self, const uint8_t *mask, size_t row,
                                     const midge_mask_summary *previous) {
    if (previous && previous->mask == mask)
        return *previous;
    if (!mask)
        return midge_summarize_mask(self->params, NULL);
    if (self->summaries[row].mask != mask)
        self->summaries[row] = midge_summarize_mask(self->params, mask);
    return self->summaries[row];
}

static void run_task(const void *job, uint32_t task, uint32_t worker) {
    const midge_call *call = job;
    const midge_vector_attention_params *params = call->params;
    const workspace self = workspace_of(call, worker);
    const midge_part tiles = midge_part_of(midge_attention_tiles(params), 1, params->parts, task);
    const size_t per_batch = midge_divide_up(params->rows, MIDGE_TILE_COLUMNS);
    size_t row = tiles.first % per_batch * MIDGE_TILE_COLUMNS;
    midge_attention_cursor cursor = midge_attention_cursor_at(
        call, self.params, (uint32_t)(tiles.first / per_batch * params->rows + row));
    midge_attention_row rows[MIDGE_TILE_COLUMNS];
    midge_mask_summary masks[MIDGE_TILE_COLUMNS];
    for (size_t done = 0; done < tiles.count && midge_should_continue(call); done++) {
        const query_tile tile = {rows, masks, MIDGE_MIN(params->rows - row, MIDGE_TILE_COLUMNS)};
        size_t i = 0;
        do { // No tile is empty.
            rows[i] = midge_take_attention_row(&cursor);
            masks[i] = summary_of(&self, rows[i].mask, row + i, i ? &masks[i - 1] : NULL);
        } while (++i < tile.count);
        (are_few(tile.count, self.kernels) ? attend_few : attend_many)(&self, tile);
        row = (row + tile.count) % params->rows;
    }
}

static midge_status run(const midge_call *call) {
    const midge_vector_attention_params *params = call->params;
    for (uint32_t worker = 0; params->has_mask && worker < params->workers; worker++) {
        midge_mask_summary *summaries = workspace_of(call, worker).summaries;
        for (size_t row = 0; row < params->rows; row++)
            summaries[row].mask = NULL;
    }
    midge_parallel_for(call->context->parallel, run_task, call, params->parts);
    return MIDGE_OK;
}

const midge_step_kind midge_step_vector_attention = {
    .run = run, .name = "vector_attention", .operand_count = MIDGE_ATTENTION_OPERANDS};
