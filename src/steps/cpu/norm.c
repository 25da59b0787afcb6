#include "steps/nn/norm.h"

#include "steps/cpu/parts.h"
#include "steps/cpu/substitutes.h"

static void normalize_part(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const midge_parts *parts = argument;
    const midge_norm_params *params = parts->call->params;
    const midge_part rows = midge_part_of((size_t)params->rows, 1, parts->count, task);
    const midge_norm_rows job = midge_norm_job(parts->call, rows.first, rows.count);
    parts->call->context->kernels->arrays->normalize(&job);
}

static midge_status run_vector_norm(const midge_call *call) {
    const midge_norm_params *params = call->params;
    const uint64_t bytes = (uint64_t)params->rows * (uint64_t)params->depth * sizeof(float);
    return midge_run_parts(call, normalize_part, midge_work_for_bytes(2 * bytes),
                           (size_t)params->rows);
}

const midge_substitute midge_vector_norm = {
    &midge_step_norm,
    {.run = run_vector_norm, .name = "vector_norm", .operand_count = MIDGE_NORM_OPERANDS}};
