#include "steps/nn/pool.h"

#include "steps/cpu/parts.h"
#include "steps/cpu/reduction.h"
#include "steps/cpu/substitutes.h"

// These keep each kernel call short, so that a cancel is noticed soon. A window with more taps than
// the limit is pooled one pixel at a time.
enum { MOST_PIXELS_IN_A_RUN = 1024, MOST_TAPS_IN_A_RUN = 1024 };

typedef struct {
    midge_parts parts;
    midge_pool_function function;
    size_t element_bytes;
} pooling;

// The job for an output pixel, and for those after it in its row that have the same taps.
static midge_pool pool_from(const pooling *job, uint32_t pixel) {
    const midge_call *call = job->parts.call;
    const midge_pool_params *params = call->params;
    const midge_window *window = &params->window;
    const midge_patch patch = midge_window_patch(window, pixel);
    const size_t pixel_bytes = (size_t)params->channels * job->element_bytes;
    const int32_t columns = patch.x.end - patch.x.first, rows = patch.y.end - patch.y.first;
    const int32_t rest_of_row = window->x.output - (int32_t)(pixel % (uint32_t)window->x.output);
    const int32_t inside =
        columns < window->x.taps || rows * columns > MOST_TAPS_IN_A_RUN
            ? 1
            : (window->x.input - patch.x.origin - columns) / window->x.stride + 1;
    return (midge_pool){
        .input = (const uint8_t *)midge_call_operand(call, 0) +
                 midge_patch_pixel(window, &patch, patch.y.first, patch.x.first) * pixel_bytes,
        .pixels = (size_t)MIDGE_MIN(MIDGE_MIN(inside, rest_of_row), MOST_PIXELS_IN_A_RUN),
        .pixel_stride = (size_t)window->x.stride * pixel_bytes,
        .rows = (size_t)rows,
        .row_stride = (size_t)window->x.input * pixel_bytes,
        .columns = (size_t)columns,
        .column_stride = pixel_bytes,
        .channels = (size_t)params->channels,
        .output = (uint8_t *)midge_call_operand(call, 1) + pixel * pixel_bytes,
        .divisor = (float)(rows * columns),
        .range = params->output.f32,
        .input_format = params->output.q8,
        .output_format = params->output.q8,
    };
}

static void pool_rows(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const pooling *job = argument;
    const midge_window *window = &((const midge_pool_params *)job->parts.call->params)->window;
    const midge_part pixels = midge_part_of(midge_window_pixels(window), (size_t)window->x.output,
                                            job->parts.count, task);
    for (size_t done = 0; done < pixels.count && midge_should_continue(job->parts.call);) {
        const midge_pool pool = pool_from(job, (uint32_t)(pixels.first + done));
        job->parts.call->context->kernels->arrays->pools[job->function](&pool);
        done += pool.pixels;
    }
}

static uint64_t tap_count(const midge_window *window) {
    return (uint64_t)MIDGE_MIN(window->y.taps, window->y.input) *
           (uint64_t)MIDGE_MIN(window->x.taps, window->x.input);
}

static midge_status run(const midge_call *call, midge_pool_function function,
                        size_t element_bytes) {
    const midge_pool_params *params = call->params;
    const midge_window *window = &params->window;
    const uint64_t vectors = midge_divide_up((size_t)params->channels * element_bytes,
                                             (size_t)MIDGE_MAX_LANES * MIDGE_WORD_BYTES);
    const uint64_t work = 2 * vectors * midge_window_pixels(window) * tap_count(window);
    const size_t rows = (size_t)window->batches * (size_t)window->y.output;
    const pooling job = {
        {call, midge_part_count(call->context, work, rows)}, function, element_bytes};
    midge_parallel_for(call->context->parallel, pool_rows, &job, job.parts.count);
    return MIDGE_OK;
}

static bool is_max(const void *params) {
    return ((const midge_pool_params *)params)->pooling == MIDGE_POOL_MAX;
}

// Whether each image has one window, which covers all of it.
static bool is_global(const midge_window *window) {
    const midge_patch patch = midge_window_patch(window, 0);
    return window->y.output == 1 && patch.y.end - patch.y.first == window->y.input &&
           window->x.output == 1 && patch.x.end - patch.x.first == window->x.input;
}

static void finish_average(const midge_vector_reduction *self, const void *totals, size_t first,
                           size_t count) {
    const midge_pool_params *params = self->call->params;
    const float taps = (float)tap_count(&params->window);
    const midge_range range = params->output.f32;
    float *output = (float *)midge_call_operand(self->call, 1) + first;
    for (size_t i = 0; i < count; i++)
        output[i] = midge_range_clamp(((const float *)totals)[i] / taps, range);
}

static midge_status average_globally(const midge_call *call) {
    const midge_pool_params *params = call->params;
    const int32_t taps = params->window.y.input * params->window.x.input;
    midge_reduction loops = {MIDGE_LOOP_ONCE, MIDGE_LOOP_ONCE};
    midge_loop_wrap(&loops.outputs, (midge_axis){params->channels, {1}});
    midge_loop_wrap(&loops.outputs,
                    (midge_axis){params->window.batches, {taps * params->channels}});
    midge_loop_wrap(&loops.inputs, (midge_axis){taps, {params->channels}});
    return midge_run_reduction(
        &(midge_vector_reduction){call, &loops, MIDGE_SUM_F32, .finish = finish_average});
}

static midge_status run_f32(const midge_call *call) {
    const midge_pool_params *params = call->params;
    if (!is_max(params) && is_global(&params->window))
        return average_globally(call);
    return run(call, is_max(call->params) ? MIDGE_POOL_MAX_F32 : MIDGE_POOL_SUM_F32, sizeof(float));
}

static midge_status run_q8(const midge_call *call) {
    return run(call, is_max(call->params) ? MIDGE_POOL_MAX_Q8 : MIDGE_POOL_AVERAGE_Q8, 1);
}

static bool suits_f32(const void *argument) {
    const midge_pool_params *params = argument;
    return is_max(params) || params->pooling == MIDGE_POOL_AVERAGE;
}

static bool suits_q8(const void *argument) {
    const midge_pool_params *params = argument;
    return is_max(params) || tap_count(&params->window) <= MIDGE_MAX_POOL_TAPS;
}

const midge_substitute midge_vector_pool_f32 = MIDGE_SUBSTITUTE(pool_f32, run_f32, suits_f32);
const midge_substitute midge_vector_pool_q8 = MIDGE_SUBSTITUTE(pool_q8, run_q8, suits_q8);
