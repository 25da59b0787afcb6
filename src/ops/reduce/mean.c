// MEAN. The second input lists the axes, in any order and with repeats.

#include "ops/quantized.h"
#include "steps/reduce.h"

typedef struct {
    uint32_t axes; // A bit for each.
} options;

static midge_status prepare(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    midge_tensor listed = midge_node_input(node, 1);
    MIDGE_TRY(midge_read_integers(node, &listed));

    // TensorFlow Lite lets a scalar be reduced over any axes.
    uint32_t axes = 0;
    for (int32_t i = 0; input.shape.rank > 0 && i < midge_shape_count(&listed.shape); i++) {
        int32_t axis = midge_integer_at(&listed, i);
        MIDGE_TRY(midge_resolve_axis(node, &input, &axis));
        axes |= 1u << axis;
    }
    ((options *)node->options)->axes = axes;

    const bool keeps_rank = midge_option(node, TFL_REDUCER_OPTIONS_KEEP_DIMS);
    midge_shape shape = {0};
    for (int32_t axis = 0; axis < input.shape.rank; axis++) {
        if (!(axes >> axis & 1))
            shape.dims[shape.rank++] = input.shape.dims[axis];
        else if (keeps_rank)
            shape.dims[shape.rank++] = 1;
    }
    MIDGE_TRY(midge_node_set_output(node, 0, input.type, &shape));
    return midge_expect_quantized_ends(node);
}

static midge_mean_params plan_loops(const midge_node *node) {
    const midge_shape shape = midge_node_input(node, 0).shape;
    int32_t strides[MIDGE_MAX_RANK];
    midge_shape_strides(&shape, 1, strides);
    midge_mean_params params = {.count = 1, .reduction = {MIDGE_LOOP_ONCE, MIDGE_LOOP_ONCE}};
    for (int32_t axis = shape.rank - 1; axis >= 0; axis--) {
        const bool is_reduced = ((const options *)node->options)->axes >> axis & 1;
        midge_loop_wrap(is_reduced ? &params.reduction.inputs : &params.reduction.outputs,
                        (midge_axis){shape.dims[axis], {strides[axis]}});
        params.count *= is_reduced ? shape.dims[axis] : 1;
    }
    return params;
}

static midge_status emit(midge_node *node, const midge_step_kind *kind,
                         const midge_mean_params *params) {
    return midge_emit_unary(node, kind, params,
                            sizeof *params - midge_loop_unused_bytes(&params->reduction.inputs));
}

static midge_status lower_f32(midge_node *node) {
    const midge_mean_params params = plan_loops(node);
    return emit(node, &midge_step_mean_f32, &params);
}

// The quotient is truncated, and its mantissa may be smaller than usual.
static midge_multiplier divide(midge_multiplier multiplier, int32_t count) {
    const int32_t shift = MIDGE_MIN(midge_floor_log2((uint64_t)count), 31 + multiplier.exponent);
    return (midge_multiplier){(int32_t)(((int64_t)multiplier.mantissa << shift) / count),
                              multiplier.exponent - shift};
}

static midge_status lower_q8(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor output = midge_node_output(node, 0);
    midge_mean_params params = plan_loops(node);
    params.input = midge_q8_of(&input);
    // TensorFlow Lite makes the mean of nothing a raw 0, whatever the zero point.
    params.output = midge_q8_format(output.type, params.count ? output.zero_point : 0);
    params.multiplier =
        divide(midge_multiplier_from_real((double)input.scale / (double)output.scale),
               MIDGE_MAX(params.count, 1));
    return emit(node, &midge_step_mean_q8, &params);
}

static const midge_op_def mean = {
    TFL_OP_MEAN, {2, 2, 1}, .options_size = sizeof(options), .prepare = prepare};

const midge_operator midge_op_mean_f32 = {&mean, MIDGE_SET_F32, .lower = lower_f32};
const midge_operator midge_op_mean_q8 = {&mean, MIDGE_SET_Q8, .lower = lower_q8};
