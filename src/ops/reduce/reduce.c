// MEAN, SUM, the REDUCE_ operators, ARG_MAX and ARG_MIN. The second input lists the axes, in any
// order and with repeats.

#include "steps/reduce/reduce.h"
#include "ops/quantized.h"
#include "ops/reduce/function.h"

typedef struct {
    uint32_t axes; // One bit for each reduced axis.
    int32_t count; // The number of inputs to each output.
} reduce_options;

static midge_status prepare_reduced_shape(midge_node *node, midge_type output_type) {
    const midge_tensor input = midge_node_input(node, 0);
    midge_tensor listed = midge_node_input(node, 1);
    MIDGE_TRY(midge_read_integers(node, &listed));

    // TensorFlow Lite lets a scalar be reduced over any axes.
    reduce_options *reduced = node->options;
    for (int32_t i = 0; input.shape.rank > 0 && i < midge_shape_count(&listed.shape); i++) {
        int32_t axis = midge_integer_at(&listed, i);
        MIDGE_TRY(midge_resolve_axis(node, &input, &axis));
        reduced->axes |= 1u << axis;
    }

    const bool keeps_rank = midge_option(node, TFL_REDUCER_OPTIONS_KEEP_DIMS);
    midge_shape shape = {0};
    reduced->count = 1;
    for (int32_t axis = 0; axis < input.shape.rank; axis++) {
        const bool is_reduced = reduced->axes >> axis & 1;
        reduced->count *= is_reduced ? input.shape.dims[axis] : 1;
        if (!is_reduced || keeps_rank)
            shape.dims[shape.rank++] = is_reduced ? 1 : input.shape.dims[axis];
    }
    return midge_node_set_output(node, 0, output_type, &shape);
}

// For reductions that work directly on the stored values, without rescaling.
static midge_status prepare_reduce(midge_node *node) {
    return prepare_reduced_shape(node, midge_node_input_type(node, 0));
}

static midge_status prepare_rescaled(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor output = midge_node_output(node, 0);
    MIDGE_TRY(prepare_reduced_shape(node, input.type));
    if (input.type != MIDGE_INT16)
        return midge_type_in(input.type, MIDGE_SET_Q8) ? midge_expect_quantized_io(node) : MIDGE_OK;
    MIDGE_TRY(midge_expect_symmetric(node, &input));
    return midge_expect_symmetric(node, &output);
}

static int32_t reduced_count(const midge_node *node) {
    return ((const reduce_options *)node->options)->count;
}

// Fills in the loops. Returns the number of unused bytes at their end, which the step can omit.
static size_t plan_loops(const midge_node *node, midge_reduction *reduction) {
    const midge_shape shape = midge_node_input_shape(node, 0);
    int32_t strides[MIDGE_MAX_RANK];
    midge_shape_strides(&shape, 1, strides);
    *reduction = (midge_reduction){MIDGE_LOOP_ONCE, MIDGE_LOOP_ONCE};
    for (int32_t axis = shape.rank - 1; axis >= 0; axis--) {
        const bool is_reduced = ((const reduce_options *)node->options)->axes >> axis & 1;
        midge_loop_wrap(is_reduced ? &reduction->inputs : &reduction->outputs,
                        (midge_axis){shape.dims[axis], {strides[axis]}});
    }
    return midge_loop_unused_bytes(&reduction->inputs);
}

static int32_t divisor_of(const midge_node *node) {
    return node->def->code == TFL_OP_MEAN ? reduced_count(node) : 1;
}

static midge_status lower_fold(midge_node *node) {
    midge_fold_params params = {.function = (int32_t)midge_function_of(node),
                                .type = (int32_t)midge_node_input_type(node, 0),
                                .divisor = divisor_of(node)};
    const size_t size = sizeof params - plan_loops(node, &params.reduction);
    const midge_operand operands[] = {
        midge_input_operand(node, 0), {MIDGE_REGION_NONE, 0}, midge_output_operand(node, 0)};
    return midge_emit(node, &midge_step_fold, &params, size, operands);
}

// Sums --------------------------------------------------------------------------------------------

static midge_status lower_sum_f32(midge_node *node) {
    midge_sum_params params = {.divisor = divisor_of(node)};
    const size_t size = sizeof params - plan_loops(node, &params.reduction);
    return midge_emit_unary(node, &midge_step_sum_f32, &params, size);
}

// Divides a multiplier by `count`. The quotient is truncated, and its mantissa may not be
// normalised.
static midge_multiplier divide_multiplier(midge_multiplier multiplier, int32_t count) {
    const int32_t shift = MIDGE_MIN(midge_floor_log2((uint64_t)count), 31 + multiplier.exponent);
    return (midge_multiplier){(int32_t)(((int64_t)multiplier.mantissa << shift) / count),
                              multiplier.exponent - shift};
}

static midge_status lower_quantized_sum(midge_node *node, const midge_step_kind *kind) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor output = midge_node_output(node, 0);
    midge_sum_params params = {
        .multiplier = divide_multiplier(
            midge_multiplier_from_real((double)input.scale / (double)output.scale),
            MIDGE_MAX(divisor_of(node), 1)),
        .input = midge_q8_of(&input),
        .output = midge_q8_of(&output),
    };
    const size_t size = sizeof params - plan_loops(node, &params.reduction);
    return midge_emit_unary(node, kind, &params, size);
}

static midge_status lower_sum_q8(midge_node *node) {
    return lower_quantized_sum(node, &midge_step_sum_q8);
}

static midge_status lower_sum_q16(midge_node *node) {
    return lower_quantized_sum(node, &midge_step_sum_q16);
}

// Products ----------------------------------------------------------------------------------------

static bool is_quantized_reduction(const midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    return midge_type_in(input.type, MIDGE_SET_Q8 | MIDGE_SET_Q16) &&
           midge_node_quantization(node, &input).scales.count;
}

static midge_status prepare_product(midge_node *node) {
    return is_quantized_reduction(node) ? prepare_rescaled(node) : prepare_reduce(node);
}

static double real_power(double base, int32_t exponent) {
    double result = 1.0;
    for (; exponent; exponent /= 2) {
        result *= exponent % 2 ? base : 1.0;
        base *= base;
    }
    return result;
}

// The `degree`-th root of `value`, by bisection. Unlike pow, that gives the same bits on every
// machine.
static double root(double value, int32_t degree) {
    double low = MIDGE_MIN(value, 1.0);
    double high = 2 * MIDGE_MAX(value, 1.0);
    for (;;) {
        const double middle = (low + high) / 2;
        if (middle == low || middle == high)
            return low;
        *(real_power(middle, degree) <= value ? &low : &high) = middle;
    }
}

static midge_status lower_product(midge_node *node) {
    if (!is_quantized_reduction(node))
        return lower_fold(node);
    // Divide each factor by the count-th root of the output's scale, which keeps the running
    // product in range.
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor output = midge_node_output(node, 0);
    const int32_t count = reduced_count(node);
    const double factor = count ? (double)input.scale / root((double)output.scale, count)
                                : 1.0 / (double)output.scale;
    midge_product_params params = {.type = (int32_t)input.type,
                                   .input_zero_point = input.zero_point,
                                   .output_zero_point = output.zero_point,
                                   .multiplier = midge_multiplier_from_real(factor)};
    const size_t size = sizeof params - plan_loops(node, &params.reduction);
    return midge_emit_unary(node, &midge_step_quantized_product, &params, size);
}

// Extremes ----------------------------------------------------------------------------------------

static midge_status prepare_position(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor axis = midge_node_input(node, 1);
    MIDGE_TRY(midge_expect_count(node, &axis, 1));
    // The options repeat the output's type, and TFLite Micro's models may leave them out.
    const midge_tensor output = midge_node_output(node, 0);
    MIDGE_TRY(prepare_reduced_shape(node, midge_index_type(&output)));
    if (input.shape.rank == 0 || reduced_count(node) == 0)
        return midge_invalid_tensor(node, &input, "has shape %p, and so nothing to choose from",
                                    midge_as_text(&input.shape));
    return MIDGE_OK;
}

static midge_status lower_extreme(midge_node *node, const midge_step_kind *kind) {
    const bool wants_index = node->def->code == TFL_OP_ARG_MAX || node->def->code == TFL_OP_ARG_MIN;
    midge_extreme_params params = {
        .function = (int32_t)midge_function_of(node),
        .type = (int32_t)midge_node_input_type(node, 0),
        .index_type = (int32_t)(wants_index ? midge_node_output_type(node, 0) : MIDGE_TYPE_NONE),
    };
    const size_t size = sizeof params - plan_loops(node, &params.reduction);
    return midge_emit_unary(node, kind, &params, size);
}

static midge_status lower_extreme_f32(midge_node *node) {
    return lower_extreme(node, &midge_step_extreme_f32);
}

static midge_status lower_reduce_extreme_q8(midge_node *node) {
    return lower_extreme(node, &midge_step_extreme_q8);
}

static midge_status lower_position(midge_node *node) {
    return lower_extreme(node, &midge_step_extreme_integer);
}

// Registrations -----------------------------------------------------------------------------------

#define REDUCTION(code, prepare_function)                                                          \
    { code, {2, 2, 1}, .options_size = sizeof(reduce_options), .prepare = (prepare_function) }

static const midge_op_def mean = REDUCTION(TFL_OP_MEAN, prepare_rescaled);
static const midge_op_def reduce_sum = REDUCTION(TFL_OP_SUM, prepare_rescaled);
static const midge_op_def reduce_product = REDUCTION(TFL_OP_REDUCE_PROD, prepare_product);
static const midge_op_def reduce_max = {TFL_OP_REDUCE_MAX,
                                        {2, 2, 1},
                                        .options_size = sizeof(reduce_options),
                                        .prepare = prepare_reduce,
                                        .copied_inputs = MIDGE_COPIES(0)};
static const midge_op_def reduce_min = {TFL_OP_REDUCE_MIN,
                                        {2, 2, 1},
                                        .options_size = sizeof(reduce_options),
                                        .prepare = prepare_reduce,
                                        .copied_inputs = MIDGE_COPIES(0)};
static const midge_op_def all = REDUCTION(TFL_OP_REDUCE_ALL, prepare_reduce);
static const midge_op_def any = REDUCTION(TFL_OP_REDUCE_ANY, prepare_reduce);
static const midge_op_def arg_max = REDUCTION(TFL_OP_ARG_MAX, prepare_position);
static const midge_op_def arg_min = REDUCTION(TFL_OP_ARG_MIN, prepare_position);

enum {
    BOOLS = MIDGE_SET(MIDGE_BOOL),
    WIDE = MIDGE_SET(MIDGE_INT32) | MIDGE_SET(MIDGE_INT64),
    OTHERS = BOOLS | WIDE | MIDGE_SET(MIDGE_INT16),
};

const midge_operator midge_op_mean_f32 = {&mean, MIDGE_SET_F32, .lower = lower_sum_f32};
const midge_operator midge_op_mean_q8 = {&mean, MIDGE_SET_Q8, .lower = lower_sum_q8};
const midge_operator midge_op_mean_q16 = {&mean, MIDGE_SET_Q16, .lower = lower_sum_q16};
const midge_operator midge_op_mean_any = {&mean, WIDE, .lower = lower_fold};
const midge_operator midge_op_sum_f32 = {&reduce_sum, MIDGE_SET_F32, .lower = lower_sum_f32};
const midge_operator midge_op_sum_q8 = {&reduce_sum, MIDGE_SET_Q8, .lower = lower_sum_q8};
const midge_operator midge_op_sum_q16 = {&reduce_sum, MIDGE_SET_Q16, .lower = lower_sum_q16};
const midge_operator midge_op_sum_any = {&reduce_sum, WIDE | BOOLS, .lower = lower_fold};
const midge_operator midge_op_reduce_prod = {&reduce_product, MIDGE_SET_F32 | MIDGE_SET_Q8 | OTHERS,
                                             .lower = lower_product};
const midge_operator midge_op_reduce_max_f32 = {&reduce_max, MIDGE_SET_F32,
                                                .lower = lower_extreme_f32};
const midge_operator midge_op_reduce_max_q8 = {&reduce_max, MIDGE_SET_Q8,
                                               .lower = lower_reduce_extreme_q8};
const midge_operator midge_op_reduce_max_any = {&reduce_max, OTHERS, .lower = lower_fold};
const midge_operator midge_op_reduce_min_f32 = {&reduce_min, MIDGE_SET_F32,
                                                .lower = lower_extreme_f32};
const midge_operator midge_op_reduce_min_q8 = {&reduce_min, MIDGE_SET_Q8,
                                               .lower = lower_reduce_extreme_q8};
const midge_operator midge_op_reduce_min_any = {&reduce_min, OTHERS, .lower = lower_fold};
const midge_operator midge_op_reduce_all = {&all, BOOLS, .lower = lower_fold};
const midge_operator midge_op_reduce_any = {&any, BOOLS, .lower = lower_fold};
const midge_operator midge_op_arg_max_f32 = {&arg_max, MIDGE_SET_F32, .lower = lower_extreme_f32};
const midge_operator midge_op_arg_max_q8 = {&arg_max, MIDGE_SET_Q8,
                                            .lower = lower_reduce_extreme_q8};
const midge_operator midge_op_arg_max_any = {&arg_max, OTHERS, .lower = lower_position};
const midge_operator midge_op_arg_min_f32 = {&arg_min, MIDGE_SET_F32, .lower = lower_extreme_f32};
const midge_operator midge_op_arg_min_q8 = {&arg_min, MIDGE_SET_Q8,
                                            .lower = lower_reduce_extreme_q8};
const midge_operator midge_op_arg_min_any = {&arg_min, OTHERS, .lower = lower_position};
