#include "steps/nn/softmax.h"

#include <math.h>

#include "steps/cpu/parts.h"
#include "steps/cpu/substitutes.h"

static void softmax_rows(const void *job, uint32_t task, uint32_t worker) {
    (void)worker;
    const midge_parts *parts = job;
    const midge_softmax_f32_params *params = parts->call->params;
    const midge_part rows = midge_part_of((size_t)params->rows, 1, parts->count, task);
    const size_t depth = (size_t)params->depth;
    const float *input = midge_call_operand(parts->call, 0);
    float *output = midge_call_operand(parts->call, 1);
    for (size_t row = rows.first; row < rows.first + rows.count; row++)
        parts->call->context->kernels->arrays->softmax(input + row * depth, depth, params->beta,
                                                       output + row * depth);
}

static midge_status run(const midge_call *call) {
    const midge_softmax_f32_params *params = call->params;
    return midge_run_parts(call, softmax_rows, (uint64_t)params->rows * (uint64_t)params->depth,
                           (size_t)params->rows);
}

static bool suits(const void *params) {
    const float beta = ((const midge_softmax_f32_params *)params)->beta;
    return beta > 0.0f && isfinite(beta);
}

typedef struct {
    midge_parts parts;
    int32_t weights[UINT8_MAX + 1];
} tabulated;

static void softmax_rows_q8(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const tabulated *job = argument;
    const midge_call *call = job->parts.call;
    midge_softmax_q8_params params = *(const midge_softmax_q8_params *)call->params;
    const midge_part rows = midge_part_of((size_t)params.rows, 1, job->parts.count, task);
    const size_t first = rows.first * (size_t)params.depth;
    params.rows = (int32_t)rows.count;
    midge_softmax_from_q8(params, job->weights,
                          (const uint8_t *)midge_call_operand(call, 0) + first, 8,
                          (uint8_t *)midge_call_operand(call, 1) + first);
}

static uint64_t element_count(const midge_softmax_q8_params *params) {
    return (uint64_t)params->rows * (uint64_t)params->depth;
}

static midge_status run_q8(const midge_call *call) {
    const midge_softmax_q8_params *params = call->params;
    tabulated job = {
        {call, midge_part_count(call->context, 8 * element_count(params), (size_t)params->rows)}};
    for (int32_t distance = 0; distance <= UINT8_MAX; distance++)
        job.weights[distance] = midge_softmax_weight(params, distance);
    midge_parallel_for(call->context->parallel, softmax_rows_q8, &job, job.parts.count);
    return MIDGE_OK;
}

// The table has 256 weights to compute. Without it, each element's weight is computed twice.
static bool repays_table(const void *params) {
    return 2 * element_count(params) > UINT8_MAX;
}

const midge_substitute midge_vector_softmax_q8 = MIDGE_SUBSTITUTE(softmax_q8, run_q8, repays_table);
const midge_substitute midge_vector_softmax_f32 = MIDGE_SUBSTITUTE(softmax_f32, run, suits);
