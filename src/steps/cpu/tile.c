#include "steps/cpu/tile.h"

#include <string.h>

uint64_t midge_panels_bytes(const midge_product_kernels *products, uint32_t columns,
                            uint64_t words) {
    return midge_round_up(columns, products->lanes) * (products->header_words + words) *
           MIDGE_WORD_BYTES;
}

static uint32_t tiles_along(const midge_window_axis *axis, int32_t size) {
    return ((uint32_t)axis->output + (uint32_t)size - 1) / (uint32_t)size;
}

midge_status midge_run_tiled(const midge_call *call, midge_task *task, uint32_t parts) {
    const midge_tiled_params *params = call->params;
    const midge_window *window = &params->shape.window;
    const midge_tiled_job job = {
        .params = params,
        .kernels = call->context->kernels,
        .products = midge_products_for(call->context->kernels, params),
        .input = midge_call_operand(call, MIDGE_TILED_INPUT),
        .weights = midge_call_operand(call, MIDGE_TILED_WEIGHTS),
        .output = midge_call_operand(call, MIDGE_TILED_OUTPUT),
        .scratch = midge_call_operand(call, MIDGE_TILED_SCRATCH),
    };
    const uint32_t tiles = (uint32_t)window->batches *
                           tiles_along(&window->y, params->tile_height) *
                           tiles_along(&window->x, params->tile_width);
    midge_parallel_for(params->is_parallel ? call->context->parallel : NULL, task, &job,
                       tiles * parts);
    return MIDGE_OK;
}

static midge_span span_at(const midge_window_axis *axis, int32_t size, uint32_t index) {
    const int32_t first = (int32_t)index * size;
    const int32_t outputs = MIDGE_MIN(size, axis->output - first);
    return (midge_span){first, outputs, first * axis->stride - axis->padding,
                        midge_inputs_under(axis, outputs)};
}

midge_tile midge_tile_at(const midge_tiled_job *job, uint32_t tile, uint32_t worker) {
    const midge_tiled_params *params = job->params;
    const midge_convolution *shape = &params->shape;
    const midge_window *window = &shape->window;
    const uint32_t across = tiles_along(&window->x, params->tile_width);
    const uint32_t down = tiles_along(&window->y, params->tile_height);
    const int32_t batch = (int32_t)(tile / across / down);
    const midge_span y = span_at(&window->y, params->tile_height, tile / across % down);
    const midge_span x = span_at(&window->x, params->tile_width, tile % across);
    const int32_t image = batch * window->y.input * window->x.input * shape->input_channels;
    const int32_t pixel = (batch * window->y.output + y.first) * window->x.output + x.first;
    return (midge_tile){
        .y = y,
        .x = x,
        .image = job->input + (size_t)image * params->element_bytes,
        .output = job->output + (size_t)(pixel * shape->output_channels) * params->element_bytes,
        .scratch = job->scratch + (size_t)worker * params->worker_bytes,
    };
}

midge_row_parts midge_row_parts_of(const midge_convolution *shape, const midge_span *x) {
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
    return tile->image +
           (size_t)(y * shape->window.x.input * shape->input_channels) * job->params->element_bytes;
}

uint8_t *midge_stage_padding(const midge_tiled_job *job, size_t count, uint8_t *to) {
    const uint16_t zero_point = job->params->input.zero_point;
    const size_t bytes = count * (MIDGE_WORD_BYTES / job->products->depth);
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
        return midge_stage_padding(job, parts->before + parts->inside + parts->after, to);
    to = midge_stage_padding(job, parts->before, to);
    if (job->params->element_bytes == sizeof(float))
        memcpy(to, row + parts->skipped * sizeof(float), parts->inside * sizeof(float));
    else
        midge_q8_for(job->kernels, job->params)
            ->stage(row + parts->skipped, parts->inside, job->params->input.flip, to);
    return midge_stage_padding(job, parts->after,
                               to + parts->inside * (MIDGE_WORD_BYTES / job->products->depth));
}
