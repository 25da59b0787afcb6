// Depthwise convolution, a row of the tile at a time.
//
// Floats go through a ring of padded rows. For integers, the rows under the window are interleaved
// into layers, so that one instruction multiplies and adds several taps of a channel.

#include <string.h>

#include "steps/cpu/tile.h"

enum { TAP_BYTES = 8, MAX_DEPTH = 4 };

static bool is_float(const midge_tiled_params *params) {
    return params->type == MIDGE_TILED_F32;
}

static uint32_t staged_rows(const midge_tiled_params *params,
                            const midge_product_kernels *products) {
    const midge_window *window = &params->shape.window;
    return is_float(params) ? (uint32_t)midge_inputs_under(&window->y, 1)
                            : midge_tap_layers(window, products);
}

// The scratch memory holds the taps' addresses, the staged rows, and a row of the input's padding.
static size_t table_bytes(const midge_window *window, const midge_product_kernels *products) {
    return midge_round_up((size_t)midge_tap_layers(window, products) * (size_t)window->x.taps *
                              TAP_BYTES,
                          MIDGE_STAGING_SLACK);
}

double midge_depthwise_scratch_bytes(const midge_tiled_params *params,
                                     const midge_product_kernels *products) {
    const midge_window *window = &params->shape.window;
    const double row =
        (double)midge_inputs_under(&window->x, params->tile_width) * params->shape.input_channels;
    return (double)table_bytes(window, products) +
           row * staged_rows(params, products) * MIDGE_WORD_BYTES + MIDGE_STAGING_SLACK +
           (is_float(params) ? 0 : row * (double)midge_input_bytes(params));
}

typedef struct {
    const midge_tiled_job *job;
    midge_tile tile;
    midge_row_parts parts;
    const uint8_t **taps;
    uint8_t *rows;
    uint32_t row_count;
    size_t row_bytes;
    uint8_t *padding_row; // Integers only.
    int32_t rows_staged;  // Floats only: counted from the tile's first.
} stage;

static uint8_t *staged_row(const stage *self, uint32_t row) {
    return self->rows + row * self->row_bytes;
}

static void aim_taps(const stage *self, uint32_t layer, const uint8_t *row) {
    const midge_convolution *shape = &self->job->params->shape;
    const size_t taps = (size_t)shape->window.x.taps;
    const size_t stride =
        (size_t)shape->window.x.dilation * (size_t)shape->input_channels * MIDGE_WORD_BYTES;
    for (size_t x = 0; x < taps; x++)
        self->taps[layer * taps + x] = row + x * stride;
}

// `top` is the first row under the window, counted from the tile's first.
static void turn_ring(stage *self, int32_t top) {
    const midge_window_axis *y = &self->job->params->shape.window.y;
    const int32_t end = top + (int32_t)self->row_count;
    for (int32_t row = MIDGE_MAX(self->rows_staged, top); row < end; row++)
        midge_stage_row(self->job, &self->tile, &self->parts, self->tile.y.origin + row,
                        staged_row(self, (uint32_t)row % self->row_count));
    self->rows_staged = end;
    for (int32_t tap = 0; tap < y->taps; tap++)
        aim_taps(self, (uint32_t)tap,
                 staged_row(self, (uint32_t)(top + tap * y->dilation) % self->row_count));
}

// The layers' ends are padding for every row of the tile.
static void start_layers(const stage *self) {
    const midge_tiled_params *params = self->job->params;
    const midge_row_parts *parts = &self->parts;
    const size_t depth = self->job->products->depth;
    memset(self->padding_row, self->tile.zero_point ^ params->input.flip, parts->inside * midge_input_bytes(params));
    for (uint32_t layer = 0; layer < self->row_count; layer++) {
        uint8_t *inside =
            midge_stage_padding(self->job, &self->tile, parts->before * depth, staged_row(self, layer));
        midge_stage_padding(self->job, &self->tile, parts->after * depth,
                            inside + parts->inside * MIDGE_WORD_BYTES);
        aim_taps(self, layer, staged_row(self, layer));
    }
}

static void interleave_q16(const int16_t *upper, const int16_t *lower, size_t count, int16_t *restrict pairs) {
    for (size_t i = 0; i < count; i++) {
        pairs[2 * i] = upper[i];
        pairs[2 * i + 1] = lower[i];
    }
}

static void interleave_layers(const stage *self, int32_t top) {
    const midge_tiled_job *job = self->job;
    const midge_window_axis *y = &job->params->shape.window.y;
    int32_t tap = 0;
    for (uint32_t layer = 0; layer < self->row_count; layer++) {
        const uint8_t *rows[MAX_DEPTH] = {0};
        for (size_t i = 0; i < job->products->depth; i++, tap++) {
            // A tap past the last has the weight 0, so any row will do.
            const int32_t row =
                self->tile.y.origin + top + MIDGE_MIN(tap, y->taps - 1) * y->dilation;
            const uint8_t *input = midge_input_row(job, &self->tile, row);
            rows[i] = input ? input + self->parts.skipped * midge_input_bytes(job->params) : self->padding_row;
        }
        uint8_t *words = staged_row(self, layer) + self->parts.before * MIDGE_WORD_BYTES;
        if (job->params->type == MIDGE_TILED_Q16)
            interleave_q16((const void *)rows[0], (const void *)rows[1], self->parts.inside, (void *)words);
        else
            midge_q8_for(job->kernels, job->params)->interleave(rows, self->parts.inside, job->params->input.flip, words);
    }
}

static void compute_row(const stage *self, uint8_t *output) {
    const midge_tiled_job *job = self->job;
    const midge_tiled_params *params = job->params;
    const midge_window *window = &params->shape.window;
    const uint32_t channels = (uint32_t)params->shape.input_channels;
    const uint32_t group = params->pixel_group, width = (uint32_t)self->tile.x.outputs;
    midge_depthwise row = {
        .taps = self->taps,
        .tap_count = midge_tap_layers(window, job->products) * (uint32_t)window->x.taps,
        .pixels = width / group,
        .channels = group * channels,
        .input_stride = (size_t)window->x.stride * group * channels * MIDGE_WORD_BYTES,
        .weights = job->weights,
        .output_stride = (size_t)group * channels * midge_result_bytes(params),
        .epilogue = params->epilogue,
    };
    row.output = output;
    if (params->type == MIDGE_TILED_HYBRID)
        row.input_format = (const midge_row_format *)job->extra + self->tile.batch;
    job->products->depthwise(&row);
    if (width % group == 0)
        return;

    // What is left is the first few channels of one more group.
    row.input_offset = row.pixels * row.input_stride;
    row.output += row.pixels * row.output_stride;
    row.pixels = 1;
    row.channels = width % group * channels;
    job->products->depthwise(&row);
}

static void run_tile(const void *argument, uint32_t task, uint32_t worker) {
    const midge_tiled_job *job = argument;
    const midge_tiled_params *params = job->params;
    const midge_convolution *shape = &params->shape;
    const midge_tile tile = midge_tile_at(job, task, worker);
    stage self = {
        .job = job,
        .tile = tile,
        .parts = midge_row_parts_of(shape, &tile.x),
        .taps = (const uint8_t **)(void *)tile.scratch,
        .rows = tile.scratch + table_bytes(&shape->window, job->products),
        .row_count = staged_rows(params, job->products),
        .row_bytes = (size_t)tile.x.inputs * (size_t)shape->input_channels * MIDGE_WORD_BYTES,
    };
    memset(staged_row(&self, self.row_count), 0, MIDGE_STAGING_SLACK);
    self.padding_row = staged_row(&self, self.row_count) + MIDGE_STAGING_SLACK;
    if (!is_float(params))
        start_layers(&self);

    // Each row is finished while it is in the cache.
    midge_tile row = tile;
    row.y.outputs = 1;
    const size_t row_bytes = (size_t)(shape->window.x.output * shape->output_channels) * midge_result_bytes(params);
    for (int32_t y = 0; y < tile.y.outputs; y++) {
        if (is_float(params))
            turn_ring(&self, y * shape->window.y.stride);
        else
            interleave_layers(&self, y * shape->window.y.stride);
        row.y.first = tile.y.first + y;
        row.pixel = tile.pixel + (uint32_t)(y * shape->window.x.output);
        row.results = tile.results + (params->holding_bytes ? 0 : (size_t)y * row_bytes);
        compute_row(&self, row.results);
        midge_finish_tile(job, &row);
    }
}

static midge_status run(const midge_call *call) {
    return midge_run_tiled(call, run_tile);
}

static const char *name_f32(const midge_kernels *kernels) {
    return kernels->f32->products.depthwise_name;
}

static const char *name_q8(const midge_kernels *kernels) {
    return kernels->q8->products.depthwise_name;
}

const midge_step_kind midge_step_depthwise_f32 = MIDGE_TILED_KIND("depthwise_f32", name_f32);
const midge_step_kind midge_step_depthwise_q8 = MIDGE_TILED_KIND("depthwise_q8", name_q8);
