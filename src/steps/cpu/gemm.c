// A convolution as a matrix product. Each row of the left matrix is the window of one output pixel.
// The kernel reads it from the staged tile through tables of offsets, so there is no im2col.

#include "steps/cpu/many_rows.h"
#include "steps/cpu/tile.h"
#include "steps/cpu/zero_taps.h"

midge_runs midge_runs_of(const midge_convolution *shape, const midge_product_kernels *products) {
    const midge_window *window = &shape->window;
    const bool taps_adjoin =
        window->x.dilation == 1 && shape->group_inputs == shape->input_channels;
    const uint32_t taps = taps_adjoin ? (uint32_t)window->x.taps : 1;
    const uint32_t elements = taps * (uint32_t)shape->group_inputs;
    return (midge_runs){(uint32_t)window->y.taps * ((uint32_t)window->x.taps / taps), taps,
                        elements, (uint32_t)midge_words_for(products, elements)};
}

static bool is_padded(const midge_window_axis *axis) {
    return axis->padding || midge_inputs_under(axis, axis->output) > axis->input;
}

static bool may_stage(const midge_tiled_params *params, const midge_product_kernels *products) {
    const midge_window *window = &params->shape.window;
    return !midge_is_usable_in_place(params, products) || is_padded(&window->y) ||
           is_padded(&window->x);
}

// The scratch memory holds, in order: the offsets of the rows and the runs, each row's term or
// format, the scratch of zero_taps.c or of the integer kernels, and the staged tile.
static size_t table_bytes(const midge_tiled_params *params, const midge_runs *runs) {
    const size_t pixels = (size_t)params->tile_height * (size_t)params->tile_width;
    return midge_round_up((pixels + runs->count) * sizeof(uint32_t) +
                              pixels * sizeof(midge_row_format),
                          MIDGE_STAGING_SLACK);
}

static uint64_t widened_bytes(const midge_tiled_params *params,
                              const midge_product_kernels *products, const midge_runs *runs) {
    if (products->depth != 2 || params->tile_height * params->tile_width <= MIDGE_MAX_FEW_ROWS)
        return 0;
    const size_t columns =
        MIDGE_MIN((size_t)params->shape.group_outputs, midge_panel_columns(products));
    const uint64_t words = 2 * midge_stored_words(products, (uint64_t)runs->count * runs->words);
    return midge_panels_bytes(products, (uint32_t)columns, words);
}

static uint64_t staging_offset(const midge_tiled_params *params,
                               const midge_product_kernels *products, const midge_runs *runs) {
    const uint64_t widened = widened_bytes(params, products, runs),
                   many_rows = midge_many_rows_scratch_bytes(params, products);
    return table_bytes(params, runs) + MIDGE_MAX(widened, many_rows) +
           midge_round_up(midge_zero_taps_scratch_bytes(params), MIDGE_STAGING_SLACK);
}

double midge_gemm_scratch_bytes(const midge_tiled_params *params,
                                const midge_product_kernels *products) {
    const midge_convolution *shape = &params->shape;
    const midge_runs runs = midge_runs_of(shape, products);
    const double staged = (double)midge_inputs_under(&shape->window.y, params->tile_height) *
                          midge_inputs_under(&shape->window.x, params->tile_width) *
                          shape->input_channels * (double)MIDGE_WORD_BYTES / products->depth;
    return (double)staging_offset(params, products, &runs) +
           (may_stage(params, products) ? staged + (double)MIDGE_STAGING_SLACK : 0);
}

static uint32_t *write_grid(uint32_t *offsets, uint32_t height, uint32_t y_stride, uint32_t width,
                            uint32_t x_stride) {
    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t x = 0; x < width; x++)
            *offsets++ = y * y_stride + x * x_stride;
    }
    return offsets;
}

static void write_formats(const midge_tiled_job *job, const midge_tile *tile, uint32_t rows,
                          midge_row_format *formats) {
    const uint32_t repeats = job->params->pixels_per_format;
    const midge_row_format *format = (const midge_row_format *)job->extra + tile->pixel / repeats;
    for (uint32_t row = 0, used = tile->pixel % repeats; row < rows; row++) {
        formats[row] = *format;
        if (++used == repeats) {
            used = 0;
            format++;
        }
    }
}

// Returns false, and leaves the results unfinished, if the sums might overflow. See `row_limit`.
static bool multiply_tile(const midge_tiled_job *job, const midge_tile *tile) {
    const midge_tiled_params *params = job->params;
    const midge_convolution *shape = &params->shape;
    const midge_window *window = &shape->window;
    const midge_product_kernels *products = job->products;
    const midge_runs runs = midge_runs_of(shape, products);
    const midge_staged input =
        midge_stage_tile(job, tile, tile->scratch + staging_offset(params, products, &runs));

    uint32_t *row_offsets = (uint32_t *)(void *)tile->scratch;
    uint32_t *run_offsets = write_grid(
        row_offsets, (uint32_t)tile->y.outputs, (uint32_t)window->y.stride * input.row_bytes,
        (uint32_t)tile->x.outputs, (uint32_t)window->x.stride * input.pixel_bytes);
    void *for_rows = write_grid(
        run_offsets, (uint32_t)window->y.taps, (uint32_t)window->y.dilation * input.row_bytes,
        (uint32_t)window->x.taps / runs.taps, (uint32_t)window->x.dilation * input.pixel_bytes);

    midge_gemm gemm = {
        .row_offsets = row_offsets,
        .run_offsets = run_offsets,
        .rows = (uint32_t)(tile->y.outputs * tile->x.outputs),
        .runs = runs.count,
        .run_words = runs.words,
        .columns = (uint32_t)tile->columns.count,
        .row_terms = params->row_sum_factor ? for_rows : NULL,
        .row_formats = for_rows,
        .output_stride = (size_t)shape->output_channels * midge_result_bytes(params),
        .epilogue = params->epilogue,
    };
    if (params->type == MIDGE_TILED_HYBRID)
        write_formats(job, tile, gemm.rows, for_rows);

    const size_t columns = (size_t)shape->group_outputs;
    const uint64_t words = midge_stored_words(products, (uint64_t)runs.count * runs.words);
    const midge_q8_kernels *q8 = midge_q8_for(job->kernels, params);
    uint8_t *spare = tile->scratch + table_bytes(params, &runs);
    gemm.input = input.start;
    gemm.weights =
        job->weights + midge_panels_bytes(products, (uint32_t)tile->columns.first, words);
    for (size_t first = 0; first < (size_t)shape->output_channels; first += columns) {
        if (first) {
            gemm.input += (size_t)shape->group_inputs * (MIDGE_WORD_BYTES / products->depth);
            gemm.weights += midge_panels_bytes(products, (uint32_t)columns, words);
        }
        if (params->row_limit && tile->input_part == MIDGE_WHOLE_INPUT &&
            !job->kernels->quantized_rows->are_rows_within(&gemm, params->row_limit))
            return false;
        gemm.output = tile->results + (first + tile->columns.first) * midge_result_bytes(params);
        if (params->row_sum_factor)
            q8->sum_rows(&gemm, runs.elements, params->row_sum_factor, for_rows);
        if (midge_multiply_many_rows(job, &gemm, spare))
            continue;
        if (products->depth == 2)
            q8->gemm_bytes(&gemm, params->byte_zero_point, spare);
        else
            products->gemm(&gemm);
    }
    if (params->zero_taps.channels)
        midge_recompute_nans(job, &gemm, (void *)spare);
    return true;
}

static void run_tile(const void *argument, uint32_t task, uint32_t worker) {
    const midge_tiled_job *job = argument;
    midge_tile tile = midge_tile_at(job, task, worker);
    if (!multiply_tile(job, &tile)) {
        midge_tile high = tile;
        high.input_part = MIDGE_HIGH_BYTES;
        high.results += job->params->holding_bytes / 2;
        multiply_tile(job, &high);
        tile.input_part = MIDGE_LOW_BYTES;
        multiply_tile(job, &tile);
    }
    midge_finish_tile(job, &tile);
}

static midge_status run(const midge_call *call) {
    return midge_run_tiled(call, run_tile);
}

const midge_step_kind midge_step_gemm_f32 = MIDGE_TILED_KIND("gemm_f32", midge_gemm_name_f32);
const midge_step_kind midge_step_gemm_q8 = MIDGE_TILED_KIND("gemm_q8", midge_gemm_name_q8);
