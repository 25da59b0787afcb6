#include "steps/cpu/tile.h"

#include <string.h>

static uint32_t tiles_along(const midge_window_axis *axis, int32_t size) {
    return ((uint32_t)axis->output + (uint32_t)size - 1) / (uint32_t)size;
}

static void run_task(const void *argument, uint32_t task, uint32_t worker) {
    const midge_tiled_job *job = argument;
    if (midge_should_continue(job->call))
        job->task(job, task, worker);
}

midge_status midge_run_tiled(const midge_call *call, midge_task *task) {
    const midge_tiled_params *params = call->params;
    const midge_window *window = &params->shape.window;
    const midge_tiled_job job = {
        .call = call,
        .params = params,
        .kernels = call->context->kernels,
        .products = midge_products_for(call->context->kernels, params),
        .input = midge_call_operand(call, MIDGE_TILED_INPUT),
        .weights = midge_call_operand(call, MIDGE_TILED_WEIGHTS),
        .output = midge_call_operand(call, MIDGE_TILED_OUTPUT),
        .scratch = midge_call_operand(call, MIDGE_TILED_SCRATCH),
        .extra = midge_call_operand(call, MIDGE_TILED_EXTRA),
        .task = task,
    };
    const uint32_t tiles = (uint32_t)window->batches *
                           tiles_along(&window->y, params->tile_height) *
                           tiles_along(&window->x, params->tile_width);
    midge_parallel_for(params->is_parallel ? call->context->parallel : NULL, run_task, &job,
                       tiles * params->column_parts);
    return MIDGE_OK;
}

static midge_extent extent_at(const midge_window_axis *axis, int32_t size, uint32_t index) {
    const int32_t first = (int32_t)index * size;
    const int32_t outputs = MIDGE_MIN(size, axis->output - first);
    return (midge_extent){first, outputs, first * axis->stride - axis->padding,
                          midge_inputs_under(axis, outputs)};
}

midge_tile midge_tile_at(const midge_tiled_job *job, uint32_t task, uint32_t worker) {
    const midge_tiled_params *params = job->params;
    const midge_convolution *shape = &params->shape;
    const midge_window *window = &shape->window;
    const uint32_t across = tiles_along(&window->x, params->tile_width);
    const uint32_t down = tiles_along(&window->y, params->tile_height);
    const uint32_t number = task / params->column_parts;
    midge_tile tile = {
        .batch = (int32_t)(number / across / down),
        .y = extent_at(&window->y, params->tile_height, number / across % down),
        .x = extent_at(&window->x, params->tile_width, number % across),
        .columns = midge_part_of((size_t)shape->group_outputs, midge_panel_columns(job->products),
                                 params->column_parts, task % params->column_parts),
        .worker = worker,
        .zero_point = params->input.zero_point,
        .results = job->scratch + (size_t)worker * params->worker_bytes,
    };
    const int32_t image = tile.batch * window->y.input * window->x.input * shape->input_channels;
    tile.image = job->input + (size_t)image * midge_input_bytes(params);
    tile.pixel = (uint32_t)((tile.batch * window->y.output + tile.y.first) * window->x.output +
                            tile.x.first);
    tile.scratch = tile.results + params->holding_bytes;
    if (!params->holding_bytes)
        tile.results = job->output + (size_t)tile.pixel * (size_t)shape->output_channels *
                                         midge_result_bytes(params);
    if (params->type == MIDGE_TILED_HYBRID)
        tile.zero_point = (uint8_t)((const midge_row_format *)job->extra)[tile.batch].zero_point;
    return tile;
}

// Outputs -----------------------------------------------------------------------------------------

static void rescale_q16(const midge_tiled_job *job, const int32_t *sums, size_t column,
                        size_t count, int16_t *output) {
    const midge_q16_channel *channels = job->extra;
    const midge_q16 format = job->params->q16_output;
    const bool is_wide = job->params->has_wide_sums;
    const size_t columns = (size_t)job->params->shape.output_channels;
    const int32_t *high_sums =
        job->params->splits_input ? sums + job->params->holding_bytes / 2 / sizeof *sums : NULL;
    for (size_t i = 0; i < count; i++, column = column + 1 == columns ? 0 : column + 1) {
        const int64_t sum =
            sums[i] + (high_sums ? 256 * (int64_t)high_sums[i] : 0) + channels[column].bias;
        const midge_multiplier multiplier = channels[column].multiplier;
        output[i] = midge_q16_store(is_wide ? midge_rescale_wide(sum, multiplier)
                                            : midge_rescale_sum(sum, multiplier),
                                    format);
    }
}

static void place_rows(const midge_tiled_job *job, const midge_tile *tile) {
    const midge_tiled_params *params = job->params;
    const midge_placement *placement = &params->placement;
    const size_t columns = (size_t)params->shape.output_channels, size = midge_result_bytes(params);
    const size_t start = (size_t)tile->x.first * columns,
                 length = (size_t)tile->x.outputs * columns;
    const size_t skipped = (size_t)placement->skipped, first = MIDGE_MAX(start, skipped);
    const size_t count = MIDGE_MIN(start + length, skipped + (size_t)placement->kept) - first;
    for (int32_t y = 0; y < tile->y.outputs; y++) {
        const uint8_t *from = tile->results + ((size_t)y * length + first - start) * size;
        const size_t to = first - skipped +
                          (size_t)(placement->start + tile->batch * placement->image_stride +
                                   (tile->y.first + y) * placement->row_stride);
        if (params->type == MIDGE_TILED_Q16)
            rescale_q16(job, (const void *)from, first % columns, count,
                        (int16_t *)(void *)job->output + to);
        else
            memcpy(job->output + to * size, from, count * size);
        midge_run_maps(job->call, tile->worker, to, count);
    }
}

void midge_finish_tile(const midge_tiled_job *job, const midge_tile *tile) {
    const midge_tiled_params *params = job->params;
    const size_t columns = (size_t)params->shape.output_channels, first = tile->pixel * columns;
    const size_t width = (size_t)tile->x.outputs,
                 row = (size_t)params->shape.window.x.output * columns;
    if (params->holding_bytes) {
        place_rows(job, tile);
    } else if (params->column_parts == 1 && width * columns == row) {
        midge_run_maps(job->call, tile->worker, first, (size_t)tile->y.outputs * row);
    } else if (params->chain.steps) {
        const bool is_whole = params->column_parts == 1;
        for (size_t y = 0; y < (size_t)tile->y.outputs; y++) {
            for (size_t x = 0; x < (is_whole ? 1 : width); x++)
                midge_run_maps(job->call, tile->worker,
                               first + y * row + x * columns + tile->columns.first,
                               is_whole ? width * columns : tile->columns.count);
        }
    }
}

// Inputs ------------------------------------------------------------------------------------------

midge_row_parts midge_row_parts_of(const midge_convolution *shape, const midge_extent *x) {
    const size_t channels = (size_t)shape->input_channels;
    const int32_t width = shape->window.x.input;
    const int32_t before = midge_clamp(-x->origin, 0, x->inputs);
    const int32_t first = midge_clamp(x->origin, 0, width);
    const int32_t inside = MIDGE_MIN(x->inputs - before, width - first);
    return (midge_row_parts){(size_t)before * channels, (size_t)inside * channels,
                             (size_t)(x->inputs - before - inside) * channels,
                             (size_t)first * channels};
}

const uint8_t *midge_input_row(const midge_tiled_job *job, const midge_tile *tile, int32_t y) {
    const midge_convolution *shape = &job->params->shape;
    if (y < 0 || y >= shape->window.y.input)
        return NULL;
    return tile->image + (size_t)(y * shape->window.x.input * shape->input_channels) *
                             midge_input_bytes(job->params);
}

static size_t staged_bytes(const midge_tiled_job *job, size_t count) {
    return count * MIDGE_WORD_BYTES >> job->products->depth / 2;
}

uint8_t *midge_stage_padding(const midge_tiled_job *job, const midge_tile *tile, size_t count,
                             uint8_t *to) {
    const uint16_t zero_point = tile->zero_point;
    const size_t bytes = staged_bytes(job, count);
    if (job->products->depth == 2) {
        for (size_t i = 0; i < count; i++)
            memcpy(to + i * sizeof zero_point, &zero_point, sizeof zero_point);
    } else if (count) {
        memset(to, zero_point, bytes);
    }
    return to + bytes;
}

uint8_t *midge_stage_row(const midge_tiled_job *job, const midge_tile *tile,
                         const midge_row_parts *parts, int32_t y, uint8_t *to) {
    const uint8_t *row = midge_input_row(job, tile, y);
    if (!row)
        return midge_stage_padding(job, tile, parts->before + parts->inside + parts->after, to);
    to = midge_stage_padding(job, tile, parts->before, to);
    const size_t size = midge_input_bytes(job->params);
    if (size > 1)
        memcpy(to, row + parts->skipped * size, parts->inside * size);
    else
        midge_q8_for(job->kernels, job->params)
            ->stage(row + parts->skipped, parts->inside, job->params->input.flip, to);
    return midge_stage_padding(job, tile, parts->after, to + staged_bytes(job, parts->inside));
}

// Each run must be a whole number of gemm's steps, or the kernel would read past its end.
bool midge_is_usable_in_place(const midge_tiled_params *params,
                              const midge_product_kernels *products) {
    return midge_input_bytes(params) * products->depth == MIDGE_WORD_BYTES && !params->input.flip &&
           !params->splits_input &&
           params->shape.group_inputs % (products->depth * products->step_words) == 0;
}

static bool is_inside(const midge_extent *extent, const midge_window_axis *axis) {
    return extent->origin >= 0 && extent->inputs <= axis->input - extent->origin;
}

static void keep_part(int16_t *inputs, size_t count, midge_input_part part) {
    for (size_t i = 0; i < count; i++)
        inputs[i] = (int16_t)(part == MIDGE_HIGH_BYTES ? inputs[i] >> 8 : inputs[i] & 0xFF);
}

midge_staged midge_stage_tile(const midge_tiled_job *job, const midge_tile *tile, uint8_t *room) {
    const midge_convolution *shape = &job->params->shape;
    const uint32_t pixel_bytes = (uint32_t)staged_bytes(job, (size_t)shape->input_channels);
    if (midge_is_usable_in_place(job->params, job->products) &&
        is_inside(&tile->y, &shape->window.y) && is_inside(&tile->x, &shape->window.x))
        return (midge_staged){midge_input_row(job, tile, tile->y.origin) +
                                  (size_t)tile->x.origin * pixel_bytes,
                              (uint32_t)shape->window.x.input * pixel_bytes, pixel_bytes};

    const midge_row_parts parts = midge_row_parts_of(shape, &tile->x);
    uint8_t *end = room;
    for (int32_t y = 0; y < tile->y.inputs; y++)
        end = midge_stage_row(job, tile, &parts, tile->y.origin + y, end);
    if (tile->input_part != MIDGE_WHOLE_INPUT)
        keep_part((int16_t *)(void *)room, (size_t)(end - room) / sizeof(int16_t),
                  tile->input_part);
    memset(end, 0, (size_t)2 * MIDGE_WORD_BYTES); // The last step of the last run may read this.
    return (midge_staged){room, (uint32_t)tile->x.inputs * pixel_bytes, pixel_bytes};
}
