// REDUCE_WINDOW. Its inputs are the data, the initial value, and the window's size, stride and
// dilation on each axis. It neither pads nor rescales.

#include "ops/op.h"
#include "steps/reduce.h"

enum { DATA, INITIAL_VALUE, SIZES, STRIDES, DILATIONS };

static midge_status read_function(midge_node *node, int32_t *function) {
    static const uint8_t functions[] = {
        [TFL_REDUCE_WINDOW_FUNCTION_ADD] = MIDGE_FOLD_ADD,
        [TFL_REDUCE_WINDOW_FUNCTION_MUL] = MIDGE_FOLD_MUL,
        [TFL_REDUCE_WINDOW_FUNCTION_MINIMUM] = MIDGE_FOLD_MIN,
        [TFL_REDUCE_WINDOW_FUNCTION_MAXIMUM] = MIDGE_FOLD_MAX,
        [TFL_REDUCE_WINDOW_FUNCTION_ALL] = MIDGE_FOLD_ALL,
        [TFL_REDUCE_WINDOW_FUNCTION_ANY] = MIDGE_FOLD_ANY,
    };
    const int32_t code = midge_option(node, TFL_REDUCE_WINDOW_OPTIONS_REDUCE_FUNCTION);
    if (code <= TFL_REDUCE_WINDOW_FUNCTION_UNSUPPORTED || code >= (int32_t)MIDGE_COUNT(functions))
        return midge_invalid(node,
                             "has the function %d, expected ADD, MUL, MINIMUM, MAXIMUM, ALL or ANY",
                             (int)code);
    *function = functions[code];
    return MIDGE_OK;
}

static midge_status read_per_axis(midge_node *node, uint32_t position, int32_t rank,
                                  int32_t *values) {
    midge_tensor tensor = midge_node_input(node, position);
    MIDGE_TRY(midge_expect_count(node, &tensor, rank));
    MIDGE_TRY(midge_read_integers(node, &tensor));
    for (int32_t axis = 0; axis < rank; axis++) {
        values[axis] = midge_integer_at(&tensor, axis);
        if (values[axis] < 1)
            return midge_invalid_tensor(node, &tensor, "has %d for axis %d, expected at least 1",
                                        (int)values[axis], (int)axis);
    }
    return MIDGE_OK;
}

// A step that is taken is within the input. One that is never taken may be too large to compute.
static midge_axis stepping(int32_t count, int32_t step, int32_t stride) {
    return (midge_axis){count, {count > 1 ? step * stride : 0}};
}

static midge_status prepare(midge_node *node) {
    const midge_tensor input = midge_node_input(node, DATA);
    const midge_tensor initial = midge_node_input(node, INITIAL_VALUE);
    midge_fold_params *params = node->options;
    midge_shape shape = input.shape;
    int32_t sizes[MIDGE_MAX_RANK], strides[MIDGE_MAX_RANK], dilations[MIDGE_MAX_RANK];
    MIDGE_TRY(read_function(node, &params->function));
    MIDGE_TRY(midge_expect_type(node, &initial, input.type));
    MIDGE_TRY(midge_expect_count(node, &initial, 1));
    MIDGE_TRY(read_per_axis(node, SIZES, shape.rank, sizes));
    MIDGE_TRY(read_per_axis(node, STRIDES, shape.rank, strides));
    MIDGE_TRY(read_per_axis(node, DILATIONS, shape.rank, dilations));

    int32_t input_strides[MIDGE_MAX_RANK];
    midge_shape_strides(&input.shape, 1, input_strides);
    params->type = (int32_t)input.type;
    params->reduction = (midge_reduction){MIDGE_LOOP_ONCE, MIDGE_LOOP_ONCE};
    for (int32_t axis = shape.rank; axis-- > 0;) {
        const int64_t slack =
            input.shape.dims[axis] - 1 - (int64_t)(sizes[axis] - 1) * dilations[axis];
        shape.dims[axis] = slack < 0 ? 0 : (int32_t)(slack / strides[axis] + 1);
        midge_loop_wrap(&params->reduction.outputs,
                        stepping(shape.dims[axis], strides[axis], input_strides[axis]));
        midge_loop_wrap(&params->reduction.inputs, stepping(slack < 0 ? 0 : sizes[axis],
                                                            dilations[axis], input_strides[axis]));
    }
    return midge_node_set_output(node, 0, input.type, &shape);
}

static midge_status lower(midge_node *node) {
    const midge_fold_params *params = node->options;
    const midge_operand operands[] = {midge_input_operand(node, DATA),
                                      midge_input_operand(node, INITIAL_VALUE),
                                      midge_output_operand(node, 0)};
    return midge_emit(node, &midge_step_fold, params,
                      sizeof *params - midge_loop_unused_bytes(&params->reduction.inputs),
                      operands);
}

static const midge_op_def reduce_window = {
    TFL_OP_REDUCE_WINDOW, {5, 5, 1}, .options_size = sizeof(midge_fold_params), .prepare = prepare};

const midge_operator midge_op_reduce_window = {
    &reduce_window,
    MIDGE_SET_SIGNED | MIDGE_SET(MIDGE_UINT8) | MIDGE_SET(MIDGE_BOOL) | MIDGE_SET_F32 |
        MIDGE_SET(MIDGE_FLOAT64),
    .lower = lower,
};
