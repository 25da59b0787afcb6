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
    midge_tiled_job job = {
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
    const midge_band *band = (const void *)call->row;
    if (band) {
        job.input += band->first_input * midge_input_bytes(params);
        job.output += band->first_output * midge_result_bytes(params);
        job.band = *band;
        for (uint32_t i = 0; i < tiles * params->column_parts; i++)
            run_task(&job, i, band->worker);
        return MIDGE_OK;
    }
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

// Turns the held sums of `pixels` pixels into outputs, for the given channels of each.
static void rescale_q16(const midge_tiled_job *job, const midge_tile *tile, const int32_t *sums,
                        size_t pixels, midge_part channels, int16_t *output) {
    const midge_tiled_params *params = job->params;
    const size_t stride = (size_t)params->shape.output_channels;
    job->kernels->quantized_rows->rescale_q16(&(midge_q16_sums){
        .sums = sums,
        .row_stride = stride,
        .parts = 1,
        .high_offset =
            tile->input_part == MIDGE_WHOLE_INPUT ? 0 : params->holding_bytes / 2 / sizeof *sums,
        .rows = pixels,
        .columns = channels.count,
        .rescalers = job->extra,
        .first_column = channels.first,
        .is_wide = params->has_wide_sums,
        .format = params->q16_output,
        .output = output,
        .output_stride = stride,
    });
}

// Like rescale_q16, for `count` consecutive sums that may start or end inside a pixel.
static void rescale_span_q16(const midge_tiled_job *job, const midge_tile *tile,
                             const int32_t *sums, size_t channel, size_t count, int16_t *output) {
    const size_t channels = (size_t)job->params->shape.output_channels;
    for (size_t done = 0; done < count; channel = 0) {
        const size_t width = MIDGE_MIN(channels - channel, count - done);
        const size_t pixels = width == channels ? (count - done) / channels : 1;
        rescale_q16(job, tile, sums + done, pixels, (midge_part){channel, width}, output + done);
        done += pixels * width;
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
            rescale_span_q16(job, tile, (const void *)from, first % columns, count,
                             (int16_t *)(void *)job->output + to);
        else
            memcpy(job->output + to * size, from, count * size);
        midge_run_maps(job->call, tile->worker, to, count);
    }
}

void midge_finish_tile(const midge_tiled_job *job, const midge_tile *tile) {
    const midge_tiled_params *params = job->params;
    const size_t columns = (size_t)params->shape.output_channels,
                 first = job->band.first_output + tile->pixel * columns;
    const size_t width = (size_t)tile->x.outputs,
                 row = (size_t)params->shape.window.x.output * columns;
    if (params->is_out_of_order) {
        place_rows(job, tile);
        return;
    }
    if (params->type == MIDGE_TILED_Q16) {
        const midge_part channels =
            params->column_parts == 1 ? (midge_part){0, columns} : tile->columns;
        rescale_q16(job, tile, (const int32_t *)(const void *)tile->results + channels.first,
                    (size_t)tile->y.outputs * width, channels,
                    (int16_t *)(void *)job->output + first + channels.first);
    }
    if (params->column_parts == 1 && width * columns == row) {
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
