#include "steps/control/control.h"

#include "base/error.h"
#include "base/type.h"

static midge_status run_when(const midge_call *call) {
    const midge_when_params *params = call->params;
    const int64_t value =
        midge_load_integer((midge_type)params->type, midge_call_operand(call, 0), 0);
    if ((value < params->min || value > params->max) != params->is_outside)
        return MIDGE_OK;
    return midge_run_block(call->following, params->block_steps, call->context);
}

static midge_status run_repeat(const midge_call *call) {
    const midge_repeat_params *params = call->params;
    const uint8_t *again = midge_call_operand(call, 0);
    do
        MIDGE_TRY(midge_run_block(call->following, params->block_steps, call->context));
    while (*again);
    return MIDGE_OK;
}

const midge_step_kind midge_step_when = {
    .run = run_when, .name = "when", .operand_count = 1, .has_block = true};
const midge_step_kind midge_step_repeat = {
    .run = run_repeat, .name = "repeat", .operand_count = 1, .has_block = true};
