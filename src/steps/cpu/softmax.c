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

const midge_substitute midge_vector_softmax_f32 = MIDGE_SUBSTITUTE(softmax_f32, run, suits);
