// Casts between float32 and the two 16-bit floats.

#include "steps/elementwise/cast.h"

#include "steps/cpu/parts.h"
#include "steps/cpu/substitutes.h"

// Returns MIDGE_CAST_FUNCTIONS if there is no kernel for the two types.
static midge_cast_function function_of(const midge_cast_params *params) {
    if (params->to == MIDGE_FLOAT32 && midge_type_in((midge_type)params->from, MIDGE_SET_F16))
        return params->from == MIDGE_FLOAT16 ? MIDGE_CAST_FROM_FLOAT16 : MIDGE_CAST_FROM_BFLOAT16;
    if (params->from == MIDGE_FLOAT32 && midge_type_in((midge_type)params->to, MIDGE_SET_F16))
        return params->to == MIDGE_FLOAT16 ? MIDGE_CAST_TO_FLOAT16 : MIDGE_CAST_TO_BFLOAT16;
    return MIDGE_CAST_FUNCTIONS;
}

static void cast_part(const void *job, uint32_t task, uint32_t worker) {
    enum { GRAIN = 64 }; // Parts start at multiples of this, to keep vectors and cache lines whole.
    (void)worker;
    const midge_parts *parts = job;
    const midge_cast_params *params = parts->call->params;
    const midge_part part = midge_part_of(params->count, GRAIN, parts->count, task);
    const uint8_t *input = midge_call_operand(parts->call, 0);
    uint8_t *output = midge_call_operand(parts->call, 1);
    if (part.count)
        parts->call->context->kernels->arrays->casts[function_of(params)](
            input + part.first * midge_type_size((midge_type)params->from),
            output + part.first * midge_type_size((midge_type)params->to), part.count);
}

static midge_status run(const midge_call *call) {
    const midge_cast_params *params = call->params;
    return midge_run_parts(call, cast_part,
                           midge_work_for_bytes((uint64_t)params->count * sizeof(float)),
                           params->count);
}

static bool suits(const void *params) {
    return function_of(params) != MIDGE_CAST_FUNCTIONS;
}

const midge_substitute midge_vector_cast = MIDGE_SUBSTITUTE(cast, run, suits);
