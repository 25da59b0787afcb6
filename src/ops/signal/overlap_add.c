// SignalOverlapAdd joins [..., frame, sample] into streams, with the frames a step apart.

#include "ops/custom.h"
#include "steps/signal/stream.h"

static midge_status prepare_overlap_add(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    MIDGE_TRY(midge_expect_min_rank(node, &input, 2));
    midge_shape shape = input.shape;
    midge_overlap_add_params *params = node->options;
    *params = (midge_overlap_add_params){
        .rows = midge_shape_product(&shape, 0, shape.rank - 2),
        .frames = midge_shape_from_end(&shape, 1),
        .frame_size = midge_shape_from_end(&shape, 0),
        .is_float = input.type == MIDGE_FLOAT32,
    };
    MIDGE_TRY(midge_custom_integer_in(node, "frame_step", 1, params->frame_size, &params->hop));
    shape.rank--;
    shape.dims[shape.rank - 1] *= params->hop;
    return midge_node_set_output(node, 0, input.type, &shape);
}

static midge_status lower_overlap_add(midge_node *node) {
    const midge_overlap_add_params *params = node->options;
    const uint64_t sums = (uint64_t)params->rows * (uint64_t)params->frame_size;
    const midge_operand operands[] = {
        midge_input_operand(node, 0),
        midge_output_operand(node, 0),
        midge_node_state(node, sums * midge_type_size(midge_node_input_type(node, 0))),
    };
    return midge_emit(node, &midge_step_overlap_add, params, sizeof *params, operands);
}

static const midge_op_def overlap_add = {TFL_OP_CUSTOM,
                                         {1, 1, 1},
                                         .has_effects = true,
                                         .options_size = sizeof(midge_overlap_add_params),
                                         .custom_name = "SignalOverlapAdd",
                                         .prepare = prepare_overlap_add};

const midge_operator midge_op_signal_overlap_add = {
    &overlap_add, MIDGE_SET_F32 | MIDGE_SET(MIDGE_INT16), .lower = lower_overlap_add};
