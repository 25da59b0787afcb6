#include "steps/cpu/sum.h"

#include <math.h>
#include <string.h>

#include "steps/cpu/parts.h"
#include "steps/cpu/substitutes.h"
#include "steps/reduce/reduce.h"

// Few channels ------------------------------------------------------------------------------------

// With few channels, several adjacent taps are treated as one tap with more channels, to fill the
// vectors. There are always four partial sums, so the result does not depend on the thread count.
enum { FULL_WIDTH = 4 * MIDGE_MAX_LANES, MAX_WIDTH = 1024, PARTIAL_SUMS = 4, MIN_WIDE_TAPS = 32 };

typedef struct {
    const midge_array_kernels *kernels;
    midge_pool wide;
} partial_sums;

static void sum_part(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const partial_sums *job = argument;
    const midge_part taps = midge_part_of(job->wide.columns, 1, PARTIAL_SUMS, task);
    midge_pool part = job->wide;
    part.input += taps.first * part.column_stride;
    part.columns = taps.count;
    part.output += task * part.column_stride;
    job->kernels->pools[MIDGE_POOL_SUM_F32](&part);
}

void midge_sum_adjacent(const midge_context *context, const midge_pool *job) {
    size_t merged = 1;
    while (merged * job->channels % FULL_WIDTH && 2 * merged * job->channels <= MAX_WIDTH)
        merged *= 2;
    const midge_array_kernels *kernels = context->kernels->arrays;
    if (job->channels > MAX_WIDTH || job->columns / merged < MIN_WIDE_TAPS) {
        kernels->pools[MIDGE_POOL_SUM_F32](job);
        return;
    }

    float sums[(PARTIAL_SUMS + 1) * MAX_WIDTH];
    const partial_sums parts = {kernels,
                                {.input = job->input,
                                 .pixels = 1,
                                 .rows = 1,
                                 .columns = job->columns / merged,
                                 .column_stride = merged * job->column_stride,
                                 .channels = merged * job->channels,
                                 .output = (uint8_t *)sums,
                                 .divisor = 1.0f,
                                 .range = {-INFINITY, INFINITY}}};
    const bool is_long =
        midge_work_for_bytes(job->columns * job->column_stride) >= MIDGE_MIN_PARALLEL_WORK;
    midge_parallel_for(is_long ? context->parallel : NULL, sum_part, &parts, PARTIAL_SUMS);

    const size_t left_over = job->columns % merged;
    memcpy(sums + PARTIAL_SUMS * parts.wide.channels,
           job->input + (job->columns - left_over) * job->column_stride,
           left_over * job->column_stride);
    midge_pool rest = *job;
    rest.input = (const uint8_t *)sums;
    rest.columns = PARTIAL_SUMS * merged + left_over;
    kernels->pools[MIDGE_POOL_SUM_F32](&rest);
}

// Steps -------------------------------------------------------------------------------------------

// The input's shape as [outer, terms, inner], summed over `terms`. `outer` is 0 if the reduction
// does not have that form.
typedef struct {
    size_t outer;
    size_t terms;
    size_t inner;
} box;

static box box_of(const midge_sum_params *params) {
    const midge_loop *outputs = &params->reduction.outputs;
    const midge_axis terms = params->reduction.inputs.axes[0];
    const int32_t inner = terms.strides[0];
    if (params->reduction.inputs.rank > 1 || terms.extent < 2 || inner < 1)
        return (box){0};
    midge_axis outer = outputs->axes[0];
    if (inner > 1) {
        if (outer.extent != inner || outer.strides[0] != 1)
            return (box){0};
        outer = outputs->rank > 1 ? outputs->axes[1] : (midge_axis){.extent = 1};
    }
    if (outputs->rank > 1 + (inner > 1) ||
        (outer.extent > 1 && outer.strides[0] != terms.extent * inner))
        return (box){0};
    return (box){(size_t)outer.extent, (size_t)terms.extent, (size_t)inner};
}

// The pooling job that sums `items`, a range along the outer axis.
static midge_pool pool_of(const midge_call *call, midge_part items, size_t element_bytes) {
    const midge_sum_params *params = call->params;
    const box shape = box_of(params);
    const size_t stride = shape.inner * element_bytes;
    return (midge_pool){
        .input = (const uint8_t *)midge_call_operand(call, 0) + items.first * shape.terms * stride,
        .pixels = items.count,
        .pixel_stride = shape.terms * stride,
        .rows = 1,
        .columns = shape.terms,
        .column_stride = stride,
        .channels = shape.inner,
        .output = (uint8_t *)midge_call_operand(call, 1) + items.first * stride,
        .divisor = (float)params->divisor,
        .range = {-INFINITY, INFINITY},
        .multiplier = params->multiplier,
        .input_format = params->input,
        .output_format = params->output,
    };
}

static void sum_items(const void *job, uint32_t task, uint32_t worker) {
    (void)worker;
    const midge_parts *parts = job;
    const midge_array_kernels *kernels = parts->call->context->kernels->arrays;
    const midge_part items =
        midge_part_of(box_of(parts->call->params).outer, 1, parts->count, task);
    const midge_pool pool = pool_of(parts->call, items, sizeof(float));
    if (pool.channels == 1)
        kernels->sum_rows((const void *)pool.input, pool.pixels, pool.columns, pool.divisor,
                          (void *)pool.output);
    else
        kernels->pools[MIDGE_POOL_SUM_F32](&pool);
}

static midge_status run_f32(const midge_call *call) {
    const box shape = box_of(call->params);
    if (shape.inner == 1 || shape.terms < shape.outer) {
        const size_t bytes = shape.outer * shape.terms * shape.inner * sizeof(float);
        return midge_run_parts(call, sum_items, midge_work_for_bytes(bytes), shape.outer);
    }
    for (size_t item = 0; item < shape.outer; item++) {
        const midge_pool pool = pool_of(call, (midge_part){item, 1}, sizeof(float));
        midge_sum_adjacent(call->context, &pool);
    }
    return MIDGE_OK;
}

static midge_status run_q8(const midge_call *call) {
    const midge_pool pool = pool_of(call, (midge_part){0, box_of(call->params).outer}, 1);
    call->context->kernels->arrays->pools[MIDGE_POOL_SUM_Q8](&pool);
    return MIDGE_OK;
}

static bool suits_f32(const void *params) {
    return box_of(params).outer > 0;
}

static bool suits_q8(const void *params) {
    const box shape = box_of(params);
    return shape.outer > 0 && shape.inner > 1 && shape.terms <= MIDGE_MAX_POOL_TAPS;
}

const midge_substitute midge_vector_sum_f32 = MIDGE_SUBSTITUTE(sum_f32, run_f32, suits_f32);
const midge_substitute midge_vector_sum_q8 = MIDGE_SUBSTITUTE(sum_q8, run_q8, suits_q8);
