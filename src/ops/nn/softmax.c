// SOFTMAX and LOG_SOFTMAX, along the last axis.

#include "ops/nn/softmax.h"

#include <math.h>

#include "numeric/portable_math.h"
#include "ops/elementwise/cast.h"
#include "ops/quantized.h"

static float beta_of(const midge_node *node) {
    return node->def->code == TFL_OP_SOFTMAX ? midge_float_option(node, TFL_SOFTMAX_OPTIONS_BETA)
                                             : 1.0f;
}

static midge_status prepare_softmax_rows(midge_node *node, const midge_tensor *input,
                                         midge_type output_type) {
    if (input->shape.rank == 0)
        return midge_invalid_tensor(node, input, "is a scalar, expected rank 1 or more");
    return midge_node_set_output(node, 0, output_type, &input->shape);
}

static midge_softmax_f32_params read_softmax_rows(const midge_node *node) {
    const midge_shape shape = midge_node_input_shape(node, 0);
    return (midge_softmax_f32_params){
        .rows = midge_shape_product(&shape, 0, shape.rank - 1),
        .depth = shape.dims[shape.rank - 1],
        .beta = beta_of(node),
    };
}

static midge_status emit_f32(midge_node *node, const midge_step_kind *kind) {
    const midge_softmax_f32_params params = read_softmax_rows(node);
    return midge_emit_in_place(node, kind, &params, sizeof params);
}

midge_softmax_q8_params midge_softmax_q8_of(const midge_node *node, int32_t output_zero_point) {
    const int32_t one = 1 << 26; // In Q5.26.
    const midge_tensor input = midge_node_input(node, 0);
    const midge_softmax_f32_params rows = read_softmax_rows(node);
    const midge_multiplier multiplier =
        midge_multiplier_from_real((double)rows.beta * (double)input.scale * one);
    return (midge_softmax_q8_params){
        .rows = rows.rows,
        .depth = rows.depth,
        .multiplier = multiplier,
        .radius = 31 * one >> MIDGE_MAX(multiplier.exponent, 0),
        .input = midge_q8_of(&input),
        .output = midge_q8_format(input.type, output_zero_point),
    };
}

static midge_status emit_q8(midge_node *node, const midge_step_kind *kind,
                            int32_t output_zero_point) {
    const midge_softmax_q8_params params = midge_softmax_q8_of(node, output_zero_point);
    return midge_emit_in_place(node, kind, &params, sizeof params);
}

// SOFTMAX -----------------------------------------------------------------------------------------

static midge_status prepare_softmax(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const bool widens =
        midge_type_in(input.type, MIDGE_SET_Q8) && midge_node_output_type(node, 0) == MIDGE_INT16;
    MIDGE_TRY(prepare_softmax_rows(node, &input, widens ? MIDGE_INT16 : input.type));
    if (midge_type_in(input.type, MIDGE_SET_FLOATS))
        return MIDGE_OK;

    // Only differences of inputs count, so their zero point doesn't matter.
    MIDGE_TRY(midge_expect_quantized(node, &input));
    if (!isfinite(beta_of(node)) || beta_of(node) < 0.0f)
        return midge_unsupported(node, "is quantised, so its beta must be finite and not negative");
    if (widens)
        return midge_expect_fixed_output(node, 1 << 16, INT16_MIN);
    if (input.type == MIDGE_INT16)
        return midge_expect_fixed_output(node, 1 << 15, 0);
    // uint8 models are older than this rule, so their output has the scale 1/256 whatever they
    // declare.
    return input.type == MIDGE_INT8 ? midge_expect_fixed_output(node, 1 << 8, INT8_MIN) : MIDGE_OK;
}

static midge_status lower_softmax_f32(midge_node *node) {
    return emit_f32(node, &midge_step_softmax_f32);
}

static midge_status lower_softmax_f16(midge_node *node) {
    const midge_softmax_f32_params params = read_softmax_rows(node);
    return midge_emit_in_float32(node, &midge_step_softmax_f32, &params, sizeof params);
}

static midge_status lower_softmax_q8(midge_node *node) {
    const midge_type type = midge_node_output_type(node, 0);
    return emit_q8(node,
                   type == MIDGE_INT16 ? &midge_step_softmax_q8_to_q16 : &midge_step_softmax_q8,
                   type == MIDGE_INT8 ? INT8_MIN : 0);
}

// The input scale of the exp table.
#define EXP_STEP (10.0 / UINT16_MAX)

static double reciprocal_of_one_plus(double x) {
    return 1 / (1 + x);
}

static midge_status fill_tables(midge_node *node, const midge_recipe *recipe, void *constant) {
    (void)node, (void)recipe;
    const double output_step = 2.0 / UINT16_MAX;
    midge_softmax_tables *tables = constant;
    midge_table_q16_fill(&tables->exp, &(midge_curve_q16){midge_portable_exp, EXP_STEP, INT16_MAX,
                                                          .output_scale = output_step});
    midge_table_q16_fill(&tables->reciprocal,
                         &(midge_curve_q16){reciprocal_of_one_plus, 1.0 / UINT16_MAX, INT16_MIN,
                                            .output_scale = output_step});
    return MIDGE_OK;
}

midge_softmax_q16_params midge_softmax_q16_of(const midge_node *node) {
    const midge_softmax_f32_params rows = read_softmax_rows(node);
    const float scale = midge_node_input_scale(node, 0) * rows.beta;
    return (midge_softmax_q16_params){rows.rows, rows.depth,
                                      midge_multiplier_from_real((double)scale / EXP_STEP)};
}

midge_operand midge_softmax_tables_operand(midge_node *node) {
    return midge_derive(node, &(midge_recipe){fill_tables, .bytes = sizeof(midge_softmax_tables)});
}

static midge_status lower_softmax_q16(midge_node *node) {
    const midge_softmax_q16_params params = midge_softmax_q16_of(node);
    midge_overwrite_input(node, 0);
    const midge_operand operands[] = {midge_input_operand(node, 0), midge_output_operand(node, 0),
                                      midge_softmax_tables_operand(node)};
    return midge_emit(node, &midge_step_softmax_q16, &params, sizeof params, operands);
}

static const midge_op_def softmax = {TFL_OP_SOFTMAX, {1, 1, 1}, .prepare = prepare_softmax};

const midge_operator midge_op_softmax_f32 = {&softmax, MIDGE_SET_F32, .lower = lower_softmax_f32};
const midge_operator midge_op_softmax_f16 = {&softmax, MIDGE_SET_F16, .lower = lower_softmax_f16};
const midge_operator midge_op_softmax_q8 = {&softmax, MIDGE_SET_Q8, .lower = lower_softmax_q8};
const midge_operator midge_op_softmax_q16 = {&softmax, MIDGE_SET_Q16, .lower = lower_softmax_q16};

// LOG_SOFTMAX -------------------------------------------------------------------------------------

static midge_status prepare_log_softmax(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    MIDGE_TRY(prepare_softmax_rows(node, &input, input.type));
    if (input.type == MIDGE_FLOAT32)
        return MIDGE_OK;
    MIDGE_TRY(midge_expect_quantized(node, &input));
    return midge_expect_fixed_output(node, 16, (int32_t)midge_type_highest(input.type));
}

static midge_status lower_log_softmax_f32(midge_node *node) {
    return emit_f32(node, &midge_step_log_softmax_f32);
}

static midge_status lower_log_q8(midge_node *node) {
    return emit_q8(node, &midge_step_log_softmax_q8, midge_node_output(node, 0).zero_point);
}

static const midge_op_def log_softmax = {
    TFL_OP_LOG_SOFTMAX, {1, 1, 1}, .prepare = prepare_log_softmax};

const midge_operator midge_op_log_softmax_f32 = {&log_softmax, MIDGE_SET_F32,
                                                 .lower = lower_log_softmax_f32};
const midge_operator midge_op_log_softmax_q8 = {&log_softmax, MIDGE_SET_Q8, .lower = lower_log_q8};
