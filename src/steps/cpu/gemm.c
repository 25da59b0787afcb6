// A convolution as a matrix product. Each row of the matrix is the window of one output pixel, read
// where it lies in the staged tile.

#include <string.h>

#include "steps/cpu/tile.h"

midge_runs midge_runs_of(const midge_convolution *shape, const midge_product_kernels *products) {
    const midge_window *window = &shape->window;
    const bool taps_adjoin =
        window->x.dilation == 1 && shape->group_inputs == shape->input_channels;
    const uint32_t taps = taps_adjoin ? (uint32_t)window->x.taps : 1;
    const uint32_t elements = taps * (uint32_t)shape->group_inputs;
    return (midge_runs){(uint32_t)(window->y.taps * window->x.taps) / taps, taps, elements,
                        (uint32_t)midge_divide_up(elements, products->depth)};
}

static bool is_padded(const midge_window_axis *axis) {
    return axis->padding || midge_inputs_under(axis, axis->output) > axis->input;
}

// Floats can be multiplied where they are.
static bool needs_staging(const midge_tiled_params *params) {
    const midge_window *window = &params->shape.window;
    return params->element_bytes != sizeof(float) || is_padded(&window->y) || is_padded(&window->x);
}

// The scratch memory starts with the offsets of the rows and the runs, and then the row terms.
static size_t table_bytes(const midge_tiled_params *params, const midge_runs *runs) {
    const size_t pixels = (size_t)params->tile_height * (size_t)params->tile_width;
    return midge_round_up((2 * pixels + runs->count) * sizeof(uint32_t), MIDGE_STAGING_SLACK);
}

double midge_gemm_scratch_bytes(const midge_tiled_params *params,
                                const midge_product_kernels *products) {
    const midge_convolution *shape = &params->shape;
    const midge_runs runs = midge_runs_of(shape, products);
    const double staged = (double)midge_inputs_under(&shape->window.y, params->tile_height) *
                          midge_inputs_under(&shape->window.x, params->tile_width) *
                          shape->input_channels * MIDGE_WORD_BYTES / products->depth;
    return (double)table_bytes(params, &runs) +
           (needs_staging(params) ? staged + MIDGE_STAGING_SLACK : 0);
}

// The input under a tile, ready to multiply.
typedef struct {
    const uint8_t *start;
    uint32_t row_bytes;
    uint32_t pixel_bytes;
} patch;

static patch stage_tile(const midge_tiled_job *job, const midge_tile *tile, uint8_t *staged) {
    const midge_convolution *shape = &job->params->shape;
    const uint32_t pixel_bytes =
        (uint32_t)shape->input_channels * (MIDGE_WORD_BYTES / job->products->depth);
    if (!needs_staging(job->params))
        return (patch){midge_input_row(job, tile, tile->y.origin) +
                           (size_t)tile->x.origin * pixel_bytes,
                       (uint32_t)shape->window.x.input * pixel_bytes, pixel_bytes};

    const midge_row_parts parts = midge_row_parts_of(shape, &tile->x);
    uint8_t *end = staged;
    for (int32_t y = 0; y < tile->y.inputs; y++)
        end = midge_stage_row(job, tile, &parts, tile->y.origin + y, end);
    memset(end, 0, MIDGE_WORD_BYTES);
    return (patch){staged, (uint32_t)tile->x.inputs * pixel_bytes, pixel_bytes};
}

static uint32_t *write_grid(uint32_t *offsets, uint32_t height, uint32_t y_stride, uint32_t width,
                            uint32_t x_stride) {
    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t x = 0; x < width; x++)
            *offsets++ = y * y_stride + x * x_stride;
    }
    return offsets;
}

static void run_tile(const void *argument, uint32_t task, uint32_t worker) {
    const midge_tiled_job *job = argument;
    const midge_tiled_params *params = job->params;
    const midge_convolution *shape = &params->shape;
    const midge_window *window = &shape->window;
    const midge_product_kernels *products = job->products;
    const midge_tile tile = midge_tile_at(job, task / params->column_parts, worker);
    const midge_runs runs = midge_runs_of(shape, products);
    const patch input = stage_tile(job, &tile, tile.scratch + table_bytes(params, &runs));

    uint32_t *row_offsets = (uint32_t *)(void *)tile.scratch;
    uint32_t *run_offsets = write_grid(
        row_offsets, (uint32_t)tile.y.outputs, (uint32_t)window->y.stride * input.row_bytes,
        (uint32_t)tile.x.outputs, (uint32_t)window->x.stride * input.pixel_bytes);
    int32_t *row_terms = (int32_t *)write_grid(
        run_offsets, (uint32_t)window->y.taps, (uint32_t)window->y.dilation * input.row_bytes,
        (uint32_t)window->x.taps / runs.taps, (uint32_t)window->x.dilation * input.pixel_bytes);

    // This task's part of each group's columns is a whole number of panels.
    const size_t columns = (size_t)shape->group_outputs;
    const size_t panel = (size_t)products->lanes * products->panel_vectors;
    const uint64_t panels = midge_divide_up(columns, panel), part = task % params->column_parts;
    const size_t first = (size_t)(panels * part / params->column_parts) * panel;
    const size_t end = (size_t)(panels * (part + 1) / params->column_parts) * panel;
    const uint64_t words = (uint64_t)runs.count * runs.words;
    midge_gemm gemm = {
        .input = input.start,
        .row_offsets = row_offsets,
        .run_offsets = run_offsets,
        .rows = (uint32_t)(tile.y.outputs * tile.x.outputs),
        .runs = runs.count,
        .run_words = runs.words,
        .columns = (uint32_t)(MIDGE_MIN(end, columns) - first),
        .row_terms = params->row_sum_factor ? row_terms : NULL,
        .output_stride = (size_t)shape->output_channels * params->element_bytes,
        .epilogue = params->epilogue,
    };
    const size_t group_bytes = (size_t)midge_panels_bytes(products, (uint32_t)columns, words);
    for (size_t group = 0; group * columns < (size_t)shape->output_channels; group++) {
        gemm.input = input.start +
                     group * (size_t)shape->group_inputs * (MIDGE_WORD_BYTES / products->depth);
        gemm.weights = job->weights + group * group_bytes +
                       midge_panels_bytes(products, (uint32_t)first, words);
        gemm.output = tile.output + (group * columns + first) * params->element_bytes;
        if (params->row_sum_factor)
            job->kernels->q8->sum_rows(&gemm, runs.elements, params->row_sum_factor, row_terms);
        products->gemm(&gemm);
    }
}

static midge_status run(const midge_call *call) {
    return midge_run_tiled(call, run_tile,
                           ((const midge_tiled_params *)call->params)->column_parts);
}

static const char *name_f32(const midge_kernels *kernels) {
    return kernels->f32->products.gemm_name;
}

static const char *name_q8(const midge_kernels *kernels) {
    return kernels->q8->products.gemm_name;
}

const midge_step_kind midge_step_gemm_f32 = {
    .run = run, .name = "gemm_f32", .operand_count = MIDGE_TILED_OPERANDS, .kernel_name = name_f32};
const midge_step_kind midge_step_gemm_q8 = {
    .run = run, .name = "gemm_q8", .operand_count = MIDGE_TILED_OPERANDS, .kernel_name = name_q8};
