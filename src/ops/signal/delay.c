// SignalDelay holds back each row by a number of samples.

#include "ops/custom.h"
#include "steps/signal/stream.h"

static midge_status prepare_delay(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    MIDGE_TRY(midge_expect_min_rank(node, &input, 1));
    int32_t delay;
    MIDGE_TRY(midge_custom_integer_in(node, "delay_length", 0, INT32_MAX, &delay));
    *(midge_delay_params *)node->options = (midge_delay_params){
        .rows = (uint32_t)midge_shape_product(&input.shape, 0, input.shape.rank - 1),
        .width = (uint32_t)midge_shape_from_end(&input.shape, 0),
        .delay = (uint32_t)delay,
    };
    return midge_output_like_input(node);
}

static midge_status lower_delay(midge_node *node) {
    const midge_delay_params *params = node->options;
    if (params->delay == 0) {
        const midge_tensor input = midge_node_input(node, 0), output = midge_node_output(node, 0);
        return midge_emit_same_bytes(node, &output, &input);
    }
    midge_overwrite_input(node, 0);
    const uint64_t ring_bytes = (uint64_t)params->rows * params->delay * sizeof(int16_t);
    const midge_operand state = midge_node_state(node, sizeof(uint32_t) + ring_bytes);
    const midge_operand operands[] = {
        midge_input_operand(node, 0),
        midge_output_operand(node, 0),
        state,
        midge_operand_plus(state, sizeof(uint32_t)),
    };
    return midge_emit(node, &midge_step_delay, params, sizeof *params, operands);
}

static const midge_op_def delay = {TFL_OP_CUSTOM,
                                   {1, 1, 1},
                                   .has_effects = true,
                                   .options_size = sizeof(midge_delay_params),
                                   .custom_name = "SignalDelay",
                                   .prepare = prepare_delay,
                                   .copied_inputs = MIDGE_COPIES(0)};

const midge_operator midge_op_signal_delay = {&delay, MIDGE_SET(MIDGE_INT16), .lower = lower_delay};
