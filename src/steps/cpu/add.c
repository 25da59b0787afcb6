// The additions that ADD_N is lowered to. An ADD itself runs in a chain.

#include "base/type.h"
#include "kernels/maps.h"
#include "steps/cpu/parts.h"
#include "steps/cpu/substitutes.h"
#include "steps/elementwise/binary.h"

static size_t count_of(const midge_binary_params *params) {
    return (size_t)params->loop.axes[0].extent;
}

static void add_part(const void *job, uint32_t task, uint32_t worker) {
    enum { GRAIN = 64 }; // Parts start at multiples of this, to keep vectors and cache lines whole.
    (void)worker;
    const midge_parts *parts = job;
    const midge_call *call = parts->call;
    const midge_binary_params *params = call->params;
    const midge_part part = midge_part_of(count_of(params), GRAIN, parts->count, task);
    uint32_t *arrays[3];
    for (size_t i = 0; i < MIDGE_COUNT(arrays); i++)
        arrays[i] = (uint32_t *)midge_call_operand(call, i) + part.first;
    midge_apply_map(call->context->kernels->maps,
                    params->type == MIDGE_FLOAT32 ? MIDGE_MAP_ADD : MIDGE_MAP_ADD_I32, arrays[0],
                    arrays[1], arrays[2], part.count,
                    &(midge_map_numbers){.range = params->numbers.f32});
}

static midge_status run(const midge_call *call) {
    const size_t count = count_of(call->params);
    return midge_run_parts(call, add_part, midge_work_for_bytes(count * sizeof(uint32_t)), count);
}

static bool suits(const void *argument) {
    const midge_binary_params *params = argument;
    const midge_axis row = params->loop.axes[0];
    return params->function == MIDGE_BINARY_ADD && params->loop.rank == 1 &&
           row.strides[0] == row.strides[1] &&
           (params->type == MIDGE_FLOAT32 ||
            (params->type == MIDGE_INT32 && midge_is_unbounded(params->numbers.f32.min)));
}

const midge_substitute midge_vector_add_f32 = {
    &midge_step_binary_f32, {.run = run, .name = "vector_add_f32", .operand_count = 3}, suits};
const midge_substitute midge_vector_add_i32 = {
    &midge_step_binary_integer, {.run = run, .name = "vector_add_i32", .operand_count = 3}, suits};
