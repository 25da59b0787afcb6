#include "steps/nn/pool.h"

#include "kernels/copies.h"
#include "steps/cpu/parts.h"
#include "steps/cpu/reduction.h"
#include "steps/cpu/substitutes.h"

// These keep each kernel call short, so that a cancel is noticed soon. A window with more taps than
// the limit is pooled one pixel at a time.
enum { MOST_PIXELS_IN_A_RUN = 1024, MOST_TAPS_IN_A_RUN = 1024 };

typedef struct {
    midge_parts parts;
    midge_pool_function function;
    midge_pool whole; // The members that are the same for all pixels.
} pooling;

// The job for an output pixel, and for those after it in its row that have the same taps.
static midge_pool pool_from(const pooling *job, uint32_t pixel) {
    const midge_window *window = &((const midge_pool_params *)job->parts.call->params)->window;
    const midge_patch patch = midge_window_patch(window, pixel);
    const int32_t columns = patch.x.end - patch.x.first, rows = patch.y.end - patch.y.first;
    const int32_t rest_of_row = window->x.output - (int32_t)(pixel % (uint32_t)window->x.output);
    const int32_t inside =
        columns < window->x.taps || rows * columns > MOST_TAPS_IN_A_RUN
            ? 1
            : (window->x.input - patch.x.origin - columns) / window->x.stride + 1;
    midge_pool pool = job->whole;
    pool.input +=
        midge_patch_pixel(window, &patch, patch.y.first, patch.x.first) * pool.pixel_bytes;
    pool.output += pixel * pool.pixel_bytes;
    pool.pixels = (size_t)MIDGE_MIN(MIDGE_MIN(inside, rest_of_row), MOST_PIXELS_IN_A_RUN);
    pool.rows = (size_t)rows;
    pool.columns = (size_t)columns;
    return pool;
}

// Pools some of the job's pixels, and returns how many. To fill the vectors, it treats a stretch of
// the row as one pixel with many channels. With a stride, that also computes the outputs that the
// stride skips, so it pays only for small pixels.
static size_t pool_some(const pooling *job, midge_pool pool) {
    enum { WIDEST_STRIDE = 32, BUFFER_BYTES = 4096 };
    const midge_kernels *kernels = job->parts.call->context->kernels;
    void (*kernel)(const midge_pool *) = kernels->reductions->pools[job->function];
    const size_t bytes = pool.pixel_bytes, stride = pool.pixel_stride;
    if (pool.pixels == 1 || (stride > bytes && stride > WIDEST_STRIDE)) {
        kernel(&pool);
        return pool.pixels;
    }
    uint32_t buffer[BUFFER_BYTES / sizeof(uint32_t)];
    const size_t pixels =
        stride == bytes ? pool.pixels : MIDGE_MIN(pool.pixels, BUFFER_BYTES / stride);
    const midge_move kept = {
        (uint8_t *)buffer, (ptrdiff_t)stride, pool.output, (ptrdiff_t)bytes, pixels, bytes};
    pool.pixels = 1;
    pool.pixel_bytes = (pixels - 1) * stride + bytes;
    if (stride > bytes)
        pool.output = (uint8_t *)buffer;
    kernel(&pool);
    if (stride > bytes)
        kernels->copies->copy(&kept, MIDGE_ONE_PLANE);
    return pixels;
}

static void pool_rows(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const pooling *job = argument;
    const midge_window *window = &((const midge_pool_params *)job->parts.call->params)->window;
    const midge_part pixels = midge_part_of(midge_window_pixels(window), (size_t)window->x.output,
                                            job->parts.count, task);
    for (size_t done = 0; done < pixels.count && midge_should_continue(job->parts.call);)
        done += pool_some(job, pool_from(job, (uint32_t)(pixels.first + done)));
}

static uint64_t tap_count(const midge_window *window) {
    return (uint64_t)MIDGE_MIN(window->y.taps, window->y.input) *
           (uint64_t)MIDGE_MIN(window->x.taps, window->x.input);
}

static midge_status run(const midge_call *call, midge_pool_function function, midge_q16 q16) {
    const midge_pool_params *params = call->params;
    const midge_window *window = &params->window;
    const size_t pixel_bytes = (size_t)params->channels * midge_pool_element_bytes(function);
    const size_t row_bytes = (size_t)window->x.input * pixel_bytes;
    const uint8_t *input = midge_call_operand(call, 0);
    const uint64_t work =
        (uint64_t)midge_window_pixels(window) * pixel_bytes / 64 * tap_count(window);
    const size_t rows = (size_t)window->batches * (size_t)window->y.output;
    const pooling job = {
        {call, midge_part_count(call->context, work, rows)},
        function,
        {
            .input = input,
            .end = input + (size_t)window->batches * (size_t)window->y.input * row_bytes,
            .pixel_stride = (size_t)window->x.stride * pixel_bytes,
            .row_stride = row_bytes,
            .column_stride = pixel_bytes,
            .pixel_bytes = pixel_bytes,
            .output = midge_call_operand(call, 1),
            .range = params->output.f32,
            .q8 = params->output.q8,
            .q16 = q16,
        },
    };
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
    enum { MOST_TAPS_FOR_POOLING = 64 }; // With more, merging pixels and using threads pays.
    if (!is_max(params) && tap_count(&params->window) > MOST_TAPS_FOR_POOLING &&
        is_global(&params->window))
        return average_globally(call);
    return run(call, is_max(params) ? MIDGE_POOL_MAX_F32 : MIDGE_POOL_AVERAGE_F32, (midge_q16){0});
}

static midge_status run_l2(const midge_call *call) {
    return run(call, MIDGE_POOL_L2_F32, (midge_q16){0});
}

static midge_status run_q8(const midge_call *call) {
    return run(call, is_max(call->params) ? MIDGE_POOL_MAX_Q8 : MIDGE_POOL_AVERAGE_Q8,
               (midge_q16){0});
}

static midge_status run_q16(const midge_call *call) {
    return run(call, is_max(call->params) ? MIDGE_POOL_MAX_Q16 : MIDGE_POOL_AVERAGE_Q16,
               ((const midge_pool_q16_params *)call->params)->output);
}

static bool suits_q8(const void *argument) {
    const midge_pool_params *params = argument;
    return is_max(params) || tap_count(&params->window) <= MIDGE_MOST_AVERAGED_Q8;
}

static bool suits_q16(const void *argument) {
    const midge_pool_params *params = argument;
    return is_max(params) || tap_count(&params->window) <= MIDGE_MOST_AVERAGED_Q16;
}

const midge_substitute midge_vector_pool_f32 = MIDGE_SUBSTITUTE(pool_f32, run_f32, NULL);
const midge_substitute midge_vector_l2_pool = MIDGE_SUBSTITUTE(l2_pool, run_l2, NULL);
const midge_substitute midge_vector_pool_q8 = MIDGE_SUBSTITUTE(pool_q8, run_q8, suits_q8);
const midge_substitute midge_vector_pool_q16 = MIDGE_SUBSTITUTE(pool_q16, run_q16, suits_q16);
