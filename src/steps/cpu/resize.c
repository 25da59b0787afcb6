#include "steps/nn/resize.h"

#include "steps/cpu/parts.h"
#include "steps/cpu/substitutes.h"

// How many columns' input positions are computed at a time, and then reused for all of a task's
// rows.
enum { SAMPLES = 512 };

typedef struct {
    midge_parts parts;
    midge_sampler *sample_at;
    midge_blend_function function;
} resizing;

static void resize_rows(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const resizing *job = argument;
    const midge_call *call = job->parts.call;
    const midge_resize_params *params = call->params;
    const size_t height = (size_t)params->y.output, width = (size_t)params->x.output;
    const midge_part rows =
        midge_part_of((size_t)params->batches * height, 1, job->parts.count, task);
    const uint8_t *input = midge_call_operand(call, 0);
    uint8_t *output = midge_call_operand(call, 1);

    midge_sample samples[SAMPLES];
    midge_blend blend = {.row_bytes = (size_t)params->x.input * params->pixel_bytes,
                         .pixel_bytes = params->pixel_bytes,
                         .x = samples};
    for (size_t first = 0; first < width; first += SAMPLES) {
        blend.pixels = MIDGE_MIN(width - first, SAMPLES);
        for (size_t i = 0; i < blend.pixels; i++)
            samples[i] = job->sample_at(params, params->x, (int32_t)(first + i));
        for (size_t row = rows.first; row < rows.first + rows.count; row++) {
            blend.image = input + row / height * (size_t)params->y.input * blend.row_bytes;
            blend.y = job->sample_at(params, params->y, (int32_t)(row % height));
            blend.output = output + (row * width + first) * params->pixel_bytes;
            call->context->kernels->arrays->blends[job->function](&blend);
        }
    }
}

static midge_status resize(const midge_call *call, midge_sampler *sample_at,
                           midge_blend_function function) {
    const midge_resize_params *params = call->params;
    const size_t rows = (size_t)params->batches * (size_t)params->y.output;
    const uint64_t work = (uint64_t)rows * (uint64_t)params->x.output *
                          (4 + midge_work_for_bytes(params->pixel_bytes));
    // Each task recomputes the columns' input positions, so give it several rows.
    const resizing job = {{call, midge_part_count(call->context, work, midge_divide_up(rows, 8))},
                          sample_at,
                          function};
    midge_parallel_for(call->context->parallel, resize_rows, &job, job.parts.count);
    return MIDGE_OK;
}

static midge_status run_nearest(const midge_call *call) {
    return resize(call, midge_sample_nearest, MIDGE_BLEND_NEAREST);
}

static midge_status run_f32(const midge_call *call) {
    return resize(call, midge_sample_real, MIDGE_BLEND_F32);
}

static midge_status run_u8(const midge_call *call) {
    return resize(call, midge_sample_u8, MIDGE_BLEND_U8);
}

static midge_status run_i8(const midge_call *call) {
    return resize(call, midge_sample_i8, MIDGE_BLEND_I8);
}

const midge_substitute midge_vector_resize_nearest =
    MIDGE_SUBSTITUTE(resize_nearest, run_nearest, NULL);
const midge_substitute midge_vector_resize_bilinear_f32 =
    MIDGE_SUBSTITUTE(resize_bilinear_f32, run_f32, NULL);
const midge_substitute midge_vector_resize_bilinear_u8 =
    MIDGE_SUBSTITUTE(resize_bilinear_u8, run_u8, NULL);
const midge_substitute midge_vector_resize_bilinear_i8 =
    MIDGE_SUBSTITUTE(resize_bilinear_i8, run_i8, NULL);
