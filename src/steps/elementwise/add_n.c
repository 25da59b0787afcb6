#include "steps/elementwise/add_n.h"

static midge_status run_add_n_q8(const midge_call *call) {
    const midge_add_n_params params = *(const midge_add_n_params *)call->params;
    const uint8_t *term = midge_call_operand(call, 0);
    int32_t *sums = midge_call_operand(call, 1);
    uint8_t *output = midge_call_operand(call, 2);
    for (size_t i = 0; i < params.count; i++) {
        const int64_t before = params.is_first ? 0 : sums[i];
        sums[i] = midge_saturate(before + midge_q8_load(term[i], params.input));
    }
    for (size_t i = 0; params.is_last && i < params.count; i++) {
        const int64_t sum = sums[i] * ((int64_t)1 << MIDGE_ADD_N_SHIFT);
        output[i] = midge_q8_store(midge_rescale_sum(sum, params.multiplier), params.output);
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_add_n_q8 = {
    .run = run_add_n_q8, .name = "add_n_q8", .operand_count = 3};
