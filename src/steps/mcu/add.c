#include "kernels/mcu/arrays.h"
#include "steps/mcu/steps.h"

static midge_status run_add(const midge_call *call) {
    const midge_mcu_addition *params = call->params;
    const midge_q8 range = params->numbers.output;
    int8_t *output = midge_call_operand(call, 2);
    midge_mcu_add(&params->numbers, midge_call_operand(call, 0), midge_call_operand(call, 1),
                  (size_t)params->count, output);
    midge_mcu_clamp(output, (size_t)params->count, range.min + INT8_MIN, range.max + INT8_MIN);
    return MIDGE_OK;
}

const midge_step_kind midge_step_mcu_add = {.run = run_add, .name = "mcu_add", .operand_count = 3};
