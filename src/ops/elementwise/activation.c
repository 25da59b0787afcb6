// RELU, RELU6 and LOGISTIC. Each quantised one is a table.

#include <math.h>

#include "base/portable_math.h"
#include "ops/quantized.h"
#include "steps/unary.h"

static midge_status prepare(midge_node *node) {
    MIDGE_TRY(midge_output_like_input(node));
    return midge_expect_quantized_ends(node);
}

static uint32_t element_count(const midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    return (uint32_t)midge_shape_count(&input.shape);
}

static midge_range relu_range(const midge_node *node) {
    return (midge_range){0.0f, node->def->code == TFL_OP_RELU6 ? 6.0f : INFINITY};
}

static midge_status lower_relu_f32(midge_node *node) {
    const midge_clamp_params params = {element_count(node), relu_range(node)};
    return midge_emit_in_place(node, &midge_step_clamp_f32, &params, sizeof params);
}

static midge_status lower_relu_q8(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor output = midge_node_output(node, 0);
    return midge_emit_rescale(node, (double)(input.scale / output.scale),
                              midge_q8_within(&output, relu_range(node)));
}

static midge_status lower_logistic_f32(midge_node *node) {
    const midge_count_params params = {element_count(node)};
    return midge_emit_in_place(node, &midge_step_logistic_f32, &params, sizeof params);
}

static midge_status lower_logistic_q8(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor output = midge_node_output(node, 0);
    uint8_t table[MIDGE_LOOKUP_BYTES];
    for (size_t byte = 0; byte < sizeof table; byte++) {
        const float x = input.scale * (float)midge_q8_load((uint8_t)byte, midge_q8_of(&input));
        const float y = 1.0f / (1.0f + (float)midge_portable_exp((double)-x));
        table[byte] = midge_q8_store_float(roundf(y * (1.0f / output.scale)), midge_q8_of(&output));
    }
    return midge_emit_lookup(node, table);
}

static const midge_op_def relu = {TFL_OP_RELU, {1, 1, 1}, .prepare = prepare};
static const midge_op_def relu6 = {TFL_OP_RELU6, {1, 1, 1}, .prepare = prepare};
static const midge_op_def logistic = {TFL_OP_LOGISTIC, {1, 1, 1}, .prepare = prepare};

const midge_operator midge_op_relu_f32 = {&relu, MIDGE_SET_F32, .lower = lower_relu_f32};
const midge_operator midge_op_relu_q8 = {&relu, MIDGE_SET_Q8, .lower = lower_relu_q8};
const midge_operator midge_op_relu6_f32 = {&relu6, MIDGE_SET_F32, .lower = lower_relu_f32};
const midge_operator midge_op_relu6_q8 = {&relu6, MIDGE_SET_Q8, .lower = lower_relu_q8};
const midge_operator midge_op_logistic_f32 = {&logistic, MIDGE_SET_F32,
                                              .lower = lower_logistic_f32};
const midge_operator midge_op_logistic_q8 = {&logistic, MIDGE_SET_Q8, .lower = lower_logistic_q8};
