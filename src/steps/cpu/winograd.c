// A 3x3 convolution by Winograd's method, which kernels/winograd.h explains. A tile's input patches
// are transformed into planes. The planes are multiplied by one panel of weights at a time, and the
// products are transformed into blocks of outputs.

#include "steps/cpu/tile.h"

enum { LINE_BYTES = MIDGE_MAX_LANES * MIDGE_WORD_BYTES };

static size_t blocks_along(const midge_tiled_params *params, int32_t outputs) {
    return midge_divide_up((size_t)outputs, params->winograd_block);
}

static int32_t inputs_under_blocks(const midge_tiled_params *params, int32_t outputs) {
    return (int32_t)midge_patch_size(blocks_along(params, outputs) * params->winograd_block);
}

// The scratch memory holds the rows' offsets, the inputs' planes, the products' planes, and the
// staged tile. These sizes are in bytes.
typedef struct {
    size_t table;
    size_t input_row;
    size_t input_plane;
    size_t product_plane;
} layout;

// Rounds up to an odd number of cache lines, so that the planes fall in different cache sets.
static size_t plane_size(size_t bytes) {
    return (midge_divide_up(bytes, LINE_BYTES) | 1) * LINE_BYTES;
}

static size_t input_words(const midge_tiled_params *params, const midge_product_kernels *products) {
    return (size_t)params->shape.input_channels / products->depth;
}

static size_t row_bytes(const midge_product_kernels *products, size_t words) {
    return midge_round_up(words, products->lanes) * MIDGE_WORD_BYTES;
}

static layout layout_of(const midge_tiled_params *params, const midge_product_kernels *products) {
    const size_t blocks =
        blocks_along(params, params->tile_height) * blocks_along(params, params->tile_width);
    const size_t input_row = row_bytes(products, input_words(params, products));
    const size_t product_row = row_bytes(
        products, MIDGE_MIN((size_t)params->shape.output_channels, midge_panel_columns(products)));
    return (layout){plane_size(blocks * sizeof(uint32_t)), input_row,
                    plane_size(blocks * input_row), plane_size(blocks * product_row)};
}

double midge_winograd_scratch_bytes(const midge_tiled_params *params,
                                    const midge_product_kernels *products) {
    const layout sizes = layout_of(params, products);
    const double staged = (double)inputs_under_blocks(params, params->tile_height) *
                          inputs_under_blocks(params, params->tile_width) *
                          (double)(input_words(params, products) * MIDGE_WORD_BYTES);
    return (double)sizes.table + staged + (double)MIDGE_STAGING_SLACK +
           (double)midge_plane_count(params->winograd_block) *
               ((double)sizes.input_plane + (double)sizes.product_plane);
}

static void spread_patches(const midge_tiled_job *job, const midge_winograd_kernels *kernels,
                           midge_tile tile, const layout *sizes, uint8_t *planes) {
    const midge_tiled_params *params = job->params;
    tile.y.inputs = inputs_under_blocks(params, tile.y.outputs);
    tile.x.inputs = inputs_under_blocks(params, tile.x.outputs);
    const midge_staged input =
        midge_stage_tile(job, &tile,
                         planes + midge_plane_count(params->winograd_block) *
                                      (sizes->input_plane + sizes->product_plane));
    kernels->patches_to_planes(&(midge_winograd){.block = params->winograd_block,
                                                 .from = input.start,
                                                 .to = planes,
                                                 .channels = input_words(params, job->products),
                                                 .height = (size_t)tile.y.outputs,
                                                 .width = (size_t)tile.x.outputs,
                                                 .pixel_stride = input.pixel_bytes,
                                                 .row_stride = input.row_bytes,
                                                 .plane_stride = sizes->input_plane});
}

static const midge_winograd_kernels *winograd_for(const midge_kernels *kernels, bool is_float) {
    return is_float ? kernels->f32->winograd : kernels->q8_wide->windows->winograd;
}

static void run_tile(const void *argument, uint32_t task, uint32_t worker) {
    const midge_tiled_job *job = argument;
    const midge_tiled_params *params = job->params;
    const midge_winograd_kernels *kernels =
        winograd_for(job->kernels, params->type == MIDGE_TILED_F32);
    const midge_tile tile = midge_tile_at(job, task, worker);
    const layout sizes = layout_of(params, job->products);
    const size_t planes = midge_plane_count(params->winograd_block);
    uint32_t *offsets = (uint32_t *)(void *)tile.scratch;
    uint8_t *inputs = tile.scratch + sizes.table, *products = inputs + planes * sizes.input_plane;
    spread_patches(job, kernels, tile, &sizes, inputs);

    midge_gemm gemm = {
        .input = inputs,
        .row_offsets = offsets,
        .run_offsets = offsets,
        .rows =
            (uint32_t)(blocks_along(params, tile.y.outputs) * blocks_along(params, tile.x.outputs)),
        .runs = 1,
        .run_words = (uint32_t)input_words(params, job->products),
        .output = products,
    };
    for (uint32_t row = 0; row < gemm.rows; row++)
        offsets[row] = (uint32_t)(row * sizes.input_row);
    const size_t pixel_bytes = (size_t)params->shape.output_channels * midge_result_bytes(params);
    midge_winograd blocks = {
        .block = params->winograd_block,
        .from = products,
        .height = (size_t)tile.y.outputs,
        .width = (size_t)tile.x.outputs,
        .pixel_stride = pixel_bytes,
        .row_stride = (size_t)params->shape.window.x.output * pixel_bytes,
        .plane_stride = sizes.product_plane,
        .epilogue = params->epilogue,
    };
    if (params->type == MIDGE_TILED_HYBRID)
        blocks.input_format = (const midge_row_format *)job->extra + tile.batch;

    const size_t end = tile.columns.first + tile.columns.count,
                 panel = midge_panel_columns(job->products);
    for (size_t first = tile.columns.first; first < end; first += panel) {
        blocks.channels = gemm.columns = (uint32_t)MIDGE_MIN(end - first, panel);
        blocks.panel = gemm.weights =
            job->weights +
            midge_panels_bytes(job->products, (uint32_t)first, (uint64_t)planes * gemm.run_words);
        gemm.output_stride = row_bytes(job->products, gemm.columns);
        kernels->multiply_planes(&gemm, planes, sizes.input_plane, sizes.product_plane);
        blocks.to = tile.results + first * midge_result_bytes(params);
        kernels->planes_to_blocks(&blocks);
    }
    midge_finish_tile(job, &tile);
}

static midge_status run(const midge_call *call) {
    return midge_run_tiled(call, run_tile);
}

static const char *name_f32(const midge_kernels *kernels) {
    return winograd_for(kernels, true)->name;
}

static const char *name_q8(const midge_kernels *kernels) {
    return winograd_for(kernels, false)->name;
}

const midge_step_kind midge_step_winograd_f32 = MIDGE_TILED_KIND("winograd_f32", name_f32);
const midge_step_kind midge_step_winograd_q8 = MIDGE_TILED_KIND("winograd_q8", name_q8);
