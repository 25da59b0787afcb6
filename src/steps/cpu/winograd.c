// A 3x3 convolution by Winograd's method, which needs 4/9 of the multiplications. A tile's input
// patches are transformed into 16 matrices (planes), each with one row per patch. The planes are
// multiplied by one panel of weights at a time, and the products are transformed into output
// blocks.

#include <math.h>

#include "steps/cpu/tile.h"

enum { BLOCK = MIDGE_WINOGRAD_BLOCK, PLANES = MIDGE_WINOGRAD_PLANES };

static size_t blocks_along(int32_t outputs) {
    return midge_divide_up((size_t)outputs, BLOCK);
}

static int32_t inputs_under_blocks(int32_t outputs) {
    return (int32_t)(blocks_along(outputs) * BLOCK) + MIDGE_WINOGRAD_PATCH - BLOCK;
}

// The scratch memory, in floats: the rows' offsets, the inputs' planes, the products' planes, and
// the staged tile.
typedef struct {
    size_t table;
    size_t input_plane;
    size_t product_row;
    size_t product_plane;
} layout;

// Rounds up to an odd number of cache lines, so that the planes fall in different cache sets.
static size_t plane_size(size_t floats) {
    return (midge_divide_up(floats, MIDGE_MAX_LANES) | 1) * MIDGE_MAX_LANES;
}

static layout layout_of(const midge_tiled_params *params, const midge_product_kernels *products) {
    const size_t blocks = blocks_along(params->tile_height) * blocks_along(params->tile_width);
    const size_t row =
        MIDGE_MIN(midge_round_up((size_t)params->shape.output_channels, products->lanes),
                  midge_panel_columns(products));
    return (layout){plane_size(blocks), plane_size(blocks * (size_t)params->shape.input_channels),
                    row, plane_size(blocks * row)};
}

double midge_winograd_scratch_bytes(const midge_tiled_params *params,
                                    const midge_product_kernels *products) {
    const layout sizes = layout_of(params, products);
    const double staged = (double)inputs_under_blocks(params->tile_height) *
                          inputs_under_blocks(params->tile_width) * params->shape.input_channels;
    return ((double)sizes.table +
            (double)PLANES * (double)(sizes.input_plane + sizes.product_plane) + staged + 1) *
           sizeof(float);
}

static void spread_patches(const midge_tiled_job *job, midge_tile tile, const layout *sizes,
                           float *planes) {
    tile.y.inputs = inputs_under_blocks(tile.y.outputs);
    tile.x.inputs = inputs_under_blocks(tile.x.outputs);
    const midge_staged input = midge_stage_tile(
        job, &tile, (uint8_t *)(planes + PLANES * (sizes->input_plane + sizes->product_plane)));
    const size_t channels = (size_t)job->params->shape.input_channels;
    midge_winograd patches = {.to = planes,
                              .channels = channels,
                              .width = (size_t)tile.x.outputs,
                              .pixel_stride = channels,
                              .row_stride = input.row_bytes / sizeof(float),
                              .plane_stride = sizes->input_plane,
                              .block_stride = channels};
    for (size_t y = 0; y < (size_t)tile.y.outputs; y += BLOCK) {
        patches.from = (const float *)(const void *)input.start + y * patches.row_stride;
        job->kernels->f32->patches_to_planes(&patches);
        patches.to += blocks_along(tile.x.outputs) * patches.block_stride;
    }
}

static void gather_blocks(const midge_tiled_job *job, const midge_tile *tile, const layout *sizes,
                          midge_part columns, const float *planes) {
    const midge_convolution *shape = &job->params->shape;
    const size_t channels = (size_t)shape->output_channels;
    const size_t height = (size_t)tile->y.outputs;
    const uint8_t *biases =
        job->weights + PLANES * midge_panels_bytes(job->products, (uint32_t)channels,
                                                   (uint64_t)shape->input_channels);
    midge_winograd blocks = {
        .from = planes,
        .channels = columns.count,
        .width = (size_t)tile->x.outputs,
        .pixel_stride = channels,
        .row_stride = (size_t)shape->window.x.output * channels,
        .plane_stride = sizes->product_plane,
        .block_stride = sizes->product_row,
        .bias = (const float *)(const void *)biases + columns.first,
        .range = job->params->epilogue.range,
    };
    for (size_t y = 0; y < height; y += BLOCK) {
        blocks.to = (float *)(void *)tile->results + y * blocks.row_stride + columns.first;
        blocks.height = height - y;
        job->kernels->f32->planes_to_blocks(&blocks);
        blocks.from += blocks_along(tile->x.outputs) * blocks.block_stride;
    }
}

static void run_tile(const void *argument, uint32_t task, uint32_t worker) {
    const midge_tiled_job *job = argument;
    const midge_tile tile = midge_tile_at(job, task, worker);
    const layout sizes = layout_of(job->params, job->products);
    uint32_t *offsets = (uint32_t *)(void *)tile.scratch;
    float *inputs = (float *)(void *)tile.scratch + sizes.table;
    float *products = inputs + PLANES * sizes.input_plane;
    spread_patches(job, tile, &sizes, inputs);

    midge_gemm gemm = {
        .row_offsets = offsets,
        .run_offsets = offsets,
        .rows = (uint32_t)(blocks_along(tile.y.outputs) * blocks_along(tile.x.outputs)),
        .runs = 1,
        .run_words = (uint32_t)job->params->shape.input_channels,
        .output_stride = sizes.product_row * sizeof(float),
        .epilogue.range = {-INFINITY, INFINITY},
    };
    for (uint32_t row = 0; row < gemm.rows; row++)
        offsets[row] = row * gemm.run_words * MIDGE_WORD_BYTES;
    gemm.weights =
        job->weights +
        PLANES * midge_panels_bytes(job->products, (uint32_t)tile.columns.first, gemm.run_words);

    const size_t end = tile.columns.first + tile.columns.count,
                 panel = midge_panel_columns(job->products);
    for (size_t first = tile.columns.first; first < end; first += panel) {
        const midge_part columns = {first, MIDGE_MIN(end - first, panel)};
        gemm.columns = (uint32_t)midge_round_up(columns.count, job->products->lanes);
        const size_t panel_bytes =
            (size_t)midge_panels_bytes(job->products, gemm.columns, gemm.run_words);
        for (size_t plane = 0; plane < PLANES; plane++, gemm.weights += panel_bytes) {
            gemm.input = (const uint8_t *)(inputs + plane * sizes.input_plane);
            gemm.output = (uint8_t *)(products + plane * sizes.product_plane);
            job->products->gemm(&gemm);
        }
        gather_blocks(job, &tile, &sizes, columns, products);
    }
    midge_finish_tile(job, &tile);
}

static midge_status run(const midge_call *call) {
    return midge_run_tiled(call, run_tile);
}

static const char *name(const midge_kernels *kernels) {
    return kernels->f32->winograd_name;
}

const midge_step_kind midge_step_winograd_f32 = MIDGE_TILED_KIND("winograd_f32", name);
