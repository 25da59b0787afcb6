// REDUCE_WINDOW and STABLEHLO_REDUCE_WINDOW fold each window of the first input, starting from the
// second.

#include "ops/movement/axes.h"
#include "ops/movement/background.h"
#include "ops/movement/spread.h"
#include "ops/reduce/function.h"
#include "ops/stablehlo.h"
#include "steps/reduce/reduce.h"

enum { WINDOWED_DATA, INITIAL_VALUE, SIZES, WINDOW_STRIDES, DILATIONS };

// Every size, stride and dilation is at least 1.
typedef struct {
    int32_t sizes[MIDGE_MAX_RANK];
    int32_t strides[MIDGE_MAX_RANK];
    int32_t dilations[MIDGE_MAX_RANK];
} reduced_window;

// Makes a loop axis. With more than one position, the stride stays within the input. Otherwise it
// is unused, and computing it could overflow.
static midge_axis stepping(int32_t count, int32_t step, int32_t stride) {
    return (midge_axis){count, {count > 1 ? step * stride : 0}};
}

static midge_status slide(midge_node *node, const reduced_window *over, const midge_shape *array,
                          midge_fold_params *params) {
    const midge_type type = midge_node_input_type(node, WINDOWED_DATA);
    midge_shape shape = *array;
    int32_t strides[MIDGE_MAX_RANK];
    midge_shape_strides(array, 1, strides);
    params->type = (int32_t)type;
    params->reduction = (midge_reduction){MIDGE_LOOP_ONCE, MIDGE_LOOP_ONCE};
    for (int32_t axis = shape.rank; axis-- > 0;) {
        const int64_t slack =
            array->dims[axis] - 1 - (int64_t)(over->sizes[axis] - 1) * over->dilations[axis];
        shape.dims[axis] = slack < 0 ? 0 : (int32_t)(slack / over->strides[axis] + 1);
        midge_loop_wrap(&params->reduction.outputs,
                        stepping(shape.dims[axis], over->strides[axis], strides[axis]));
        midge_loop_wrap(&params->reduction.inputs, stepping(slack < 0 ? 0 : over->sizes[axis],
                                                            over->dilations[axis], strides[axis]));
    }
    MIDGE_TRY(midge_node_set_output(node, 0, type, &shape));
    MIDGE_TRY(midge_expect_element(node, INITIAL_VALUE));
    return midge_expect_foldable(node, params->function);
}

static midge_status emit_fold(midge_node *node, const midge_fold_params *params,
                              midge_operand array) {
    const midge_operand operands[] = {array, midge_input_operand(node, INITIAL_VALUE),
                                      midge_output_operand(node, 0)};
    return midge_emit(node, &midge_step_fold, params,
                      sizeof *params - midge_loop_unused_bytes(&params->reduction.inputs),
                      operands);
}

// REDUCE_WINDOW: further inputs give the window. --------------------------------------------------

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

static midge_status prepare_reduce_window(midge_node *node) {
    const midge_shape shape = midge_node_input_shape(node, WINDOWED_DATA);
    midge_fold_params *params = node->options;
    reduced_window over;
    MIDGE_TRY(read_function(node, &params->function));
    MIDGE_TRY(midge_read_list_from(node, SIZES, shape.rank, 1, over.sizes));
    MIDGE_TRY(midge_read_list_from(node, WINDOW_STRIDES, shape.rank, 1, over.strides));
    MIDGE_TRY(midge_read_list_from(node, DILATIONS, shape.rank, 1, over.dilations));
    return slide(node, &over, &shape, params);
}

static midge_status lower_reduce_window(midge_node *node) {
    return emit_fold(node, node->options, midge_input_operand(node, WINDOWED_DATA));
}

// STABLEHLO_REDUCE_WINDOW: first pads the data with the initial value. ----------------------------

typedef struct {
    midge_fold_params fold;
    midge_spread spread;
    uint32_t padded_bytes;
    bool pads;
} stablehlo_options;

static midge_status read_reduced_window(midge_node *node, int32_t rank, reduced_window *over) {
    const midge_attribute sizes = {TFL_STABLEHLO_REDUCE_WINDOW_OPTIONS_WINDOW_DIMENSIONS,
                                   "window_dimensions"};
    const midge_attribute strides = {TFL_STABLEHLO_REDUCE_WINDOW_OPTIONS_WINDOW_STRIDES,
                                     "window_strides"};
    const midge_attribute dilations = {TFL_STABLEHLO_REDUCE_WINDOW_OPTIONS_WINDOW_DILATIONS,
                                       "window_dilations"};
    MIDGE_TRY(midge_read_attribute(node, sizes, rank, 1, over->sizes));
    MIDGE_TRY(midge_read_attribute_or(node, strides, rank, 1, 1, over->strides));
    return midge_read_attribute_or(node, dilations, rank, 1, 1, over->dilations);
}

static midge_status read_padding(midge_node *node, int32_t rank, stablehlo_options *options) {
    const midge_attribute dilations = {TFL_STABLEHLO_REDUCE_WINDOW_OPTIONS_BASE_DILATIONS,
                                       "base_dilations"};
    const midge_attribute padding = {TFL_STABLEHLO_REDUCE_WINDOW_OPTIONS_PADDING, "padding"};
    midge_spread *spread = &options->spread;
    int32_t edges[2 * MIDGE_MAX_RANK];
    MIDGE_TRY(midge_read_attribute_or(node, dilations, rank, 1, 1, spread->gaps));
    MIDGE_TRY(midge_read_attribute_or(node, padding, 2 * rank, INT32_MIN, 0, edges));
    options->pads = false;
    for (int32_t axis = 0; axis < rank; axis++) {
        spread->before[axis] = edges[2 * axis];
        spread->after[axis] = edges[2 * axis + 1];
        spread->gaps[axis]--;
        options->pads |= spread->before[axis] || spread->after[axis] || spread->gaps[axis];
    }
    return MIDGE_OK;
}

static midge_status prepare_stablehlo(midge_node *node) {
    const midge_tensor input = midge_node_input(node, WINDOWED_DATA);
    stablehlo_options *options = node->options;
    reduced_window over;
    MIDGE_TRY(midge_read_body_function(
        node, TFL_STABLEHLO_REDUCE_WINDOW_OPTIONS_BODY_SUBGRAPH_INDEX, &options->fold.function));
    if (options->fold.function == MIDGE_FOLD_LAST)
        return midge_unsupported(node, "has a body without nodes");
    MIDGE_TRY(read_reduced_window(node, input.shape.rank, &over));
    MIDGE_TRY(read_padding(node, input.shape.rank, options));

    const midge_shape padded = midge_spread_shape(&options->spread, &input.shape);
    if (midge_shape_check(&padded, input.type, node->error) != MIDGE_OK)
        return midge_unsupported(node, "pads its input to %p, and the limit is 2 GiB",
                                 midge_as_text(&padded));
    options->padded_bytes = (uint32_t)midge_shape_bytes(&padded, input.type);
    return slide(node, &over, &padded, &options->fold);
}

static midge_status lower_stablehlo(midge_node *node) {
    const stablehlo_options *options = node->options;
    if (!options->pads)
        return emit_fold(node, &options->fold, midge_input_operand(node, WINDOWED_DATA));
    const midge_operand padded = midge_scratch(node, options->padded_bytes);
    MIDGE_TRY(midge_emit_spread(node, &options->spread, midge_input_operand(node, INITIAL_VALUE),
                                padded));
    return emit_fold(node, &options->fold, padded);
}

// Limits of REDUCE_WINDOW, STABLEHLO_REDUCE_WINDOW, STABLEHLO_SCATTER: a quantised sum needs one
// scale and the zero point 0, and a quantised product also the scale 1.
static const midge_op_def reduce_window = {TFL_OP_REDUCE_WINDOW,
                                           {5, 5, 1},
                                           .is_costly = true,
                                           .options_size = sizeof(midge_fold_params),
                                           .prepare = prepare_reduce_window,
                                           .copied_inputs = MIDGE_COPIES(WINDOWED_DATA) |
                                                            MIDGE_COPIES(INITIAL_VALUE)};

// Limits of STABLEHLO_REDUCE_WINDOW: It folds one input. The body is a single add, multiply,
// minimum, maximum, logical and, or logical or.
static const midge_op_def stablehlo = {TFL_OP_STABLEHLO_REDUCE_WINDOW,
                                       {2, 2, 1},
                                       .is_costly = true,
                                       .options_size = sizeof(stablehlo_options),
                                       .prepare = prepare_stablehlo,
                                       .copied_inputs = MIDGE_COPIES(WINDOWED_DATA) |
                                                        MIDGE_COPIES(INITIAL_VALUE)};

enum {
    REDUCE_WINDOW_TYPES = MIDGE_SET_SIGNED | MIDGE_SET(MIDGE_UINT8) | MIDGE_SET(MIDGE_BOOL) |
                          MIDGE_SET_F32 | MIDGE_SET(MIDGE_FLOAT64)
};

const midge_operator midge_op_reduce_window = {&reduce_window, REDUCE_WINDOW_TYPES,
                                               .lower = lower_reduce_window};
const midge_operator midge_op_stablehlo_reduce_window = {&stablehlo, REDUCE_WINDOW_TYPES,
                                                         .lower = lower_stablehlo};
