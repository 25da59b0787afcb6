#include "steps/nn/rotary.h"

#include "steps/cpu/parts.h"
#include "steps/cpu/substitutes.h"

static void rotate_part(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const midge_parts *parts = argument;
    const midge_rotary_params *params = parts->call->params;
    const midge_part rows = midge_part_of((size_t)params->rows, 1, parts->count, task);
    midge_rotate_rows(parts->call, rows.first, rows.count,
                      parts->call->context->kernels->arrays->rotate);
}

static midge_status run_vector_rotary(const midge_call *call) {
    const midge_rotary_params *params = call->params;
    const uint64_t bytes = (uint64_t)params->rows * 2 * (uint64_t)params->half * sizeof(float);
    return midge_run_parts(call, rotate_part, midge_work_for_bytes(bytes), (size_t)params->rows);
}

const midge_substitute midge_vector_rotary = {
    &midge_step_rotary,
    {.run = run_vector_rotary, .name = "vector_rotary", .operand_count = MIDGE_ROTARY_OPERANDS}};
