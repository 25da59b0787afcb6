// The commonest 8-bit depthwise convolution, which has a kernel of its own.
//
// That kernel needs each tap's inputs for a whole output row to be contiguous. So with a stride of
// 2, a staged row holds its even pixels first, and then its odd pixels.

#include <string.h>

#include "steps/cpu/tile.h"

double midge_depthwise_3x3_scratch_bytes(const midge_tiled_params *params,
                                         const midge_product_kernels *products) {
    const midge_window *window = &params->shape.window;
    return (double)midge_inputs_under(&window->y, params->tile_height) *
               midge_inputs_under(&window->x, params->tile_width) * params->shape.input_channels *
               (double)MIDGE_WORD_BYTES / products->depth +
           (double)MIDGE_STAGING_SLACK;
}

static void run_tile(const void *argument, uint32_t task, uint32_t worker) {
    const midge_tiled_job *job = argument;
    const midge_tiled_params *params = job->params;
    const midge_tile tile = midge_tile_at(job, task, worker);
    const int32_t stride = params->shape.window.x.stride;
    const size_t channels = (size_t)params->shape.input_channels;
    const size_t pixel_bytes = channels * MIDGE_WORD_BYTES / job->products->depth;
    const size_t row_bytes = (size_t)tile.x.inputs * pixel_bytes;
    const size_t second_tap =
        stride == 1 ? pixel_bytes : ((size_t)tile.x.outputs + 1) * pixel_bytes;
    memset(midge_copy_tile(job, &tile, stride == 2, tile.scratch), 0, MIDGE_STAGING_SLACK);

    midge_q8_for(job->kernels, params)
        ->windows->depthwise_3x3(&(midge_depthwise_3x3){
            .input = tile.scratch,
            .input_stride = row_bytes,
            .tap_offsets = {0, second_tap, stride == 1 ? 2 * pixel_bytes : pixel_bytes},
            .stride = (size_t)stride,
            .rows = (size_t)tile.y.outputs,
            .row_length = (size_t)tile.x.outputs * channels,
            .columns = params->pixel_group * channels,
            .weights = job->weights,
            .output = tile.results,
            .output_stride = (size_t)params->shape.window.x.output * channels,
            .epilogue = params->epilogue,
        });
    midge_finish_tile(job, &tile);
}

static midge_status run(const midge_call *call) {
    return midge_run_tiled(call, run_tile);
}

static const char *name(const midge_kernels *kernels) {
    return kernels->q8->windows->depthwise_name;
}

const midge_step_kind midge_step_depthwise_3x3_q8 = MIDGE_TILED_KIND("depthwise_3x3_q8", name);
