// EQUAL, NOT_EQUAL, LESS, LESS_EQUAL, GREATER and GREATER_EQUAL.

#include "ops/elementwise/comparison.h"

#include <string.h>

#include "ops/elementwise/binary.h"
#include "ops/quantized.h"

static int16_t orders_of(const midge_node *node) {
    switch (node->def->code) {
    case TFL_OP_EQUAL:
        return MIDGE_ORDER_EQUAL;
    case TFL_OP_NOT_EQUAL:
        return MIDGE_ORDER_LESS | MIDGE_ORDER_GREATER | MIDGE_ORDER_NONE;
    case TFL_OP_LESS:
        return MIDGE_ORDER_LESS;
    case TFL_OP_LESS_EQUAL:
        return MIDGE_ORDER_LESS | MIDGE_ORDER_EQUAL;
    case TFL_OP_GREATER:
        return MIDGE_ORDER_GREATER;
    default:
        return MIDGE_ORDER_GREATER | MIDGE_ORDER_EQUAL;
    }
}

// Whether the inputs must be dequantised before comparing. With equal zero points and equal scales
// that are not negative, the stored integers are already in the same order.
static bool heeds_scales(const midge_node *node) {
    const float scale = midge_node_input_scale(node, 0);
    return midge_type_in(midge_node_input_type(node, 0), MIDGE_SET_Q8 | MIDGE_SET_Q16) &&
           (scale != midge_node_input_scale(node, 1) || scale < 0.0f ||
            midge_node_input_zero_point(node, 0) != midge_node_input_zero_point(node, 1));
}

static midge_status prepare_comparison(midge_node *node) {
    const midge_tensor a = midge_node_input(node, 0);
    const midge_tensor b = midge_node_input(node, 1);
    MIDGE_TRY(midge_expect_type(node, &b, a.type));
    if (heeds_scales(node)) {
        MIDGE_TRY(midge_expect_quantized(node, &a));
        MIDGE_TRY(midge_expect_quantized(node, &b));
    } else {
        MIDGE_TRY(midge_expect_same_quantization(node, &b, &a));
    }
    midge_shape shape;
    MIDGE_TRY(midge_broadcast_inputs(node, &shape));
    return midge_node_set_output(node, 0, MIDGE_BOOL, &shape);
}

static midge_status prepare_strings(midge_node *node) {
    midge_tensor a = midge_node_input(node, 0);
    midge_tensor b = midge_node_input(node, 1);
    MIDGE_TRY(prepare_comparison(node));
    MIDGE_TRY(midge_node_read(node, &a));
    MIDGE_TRY(midge_node_read(node, &b));
    const midge_shape shape = midge_node_output_shape(node, 0);
    void *data;
    MIDGE_TRY(midge_node_give_output(node, 0, MIDGE_BOOL, &shape, 0, &data));

    uint8_t *output = data;
    midge_loop loop;
    midge_node_broadcast_loop(node, &loop);
    const midge_axis row = loop.axes[0];
    for (midge_cursor at = midge_cursor_start(&loop); !at.done; midge_cursor_next(&at)) {
        for (ptrdiff_t i = 0; i < row.extent; i++) {
            const midge_string x =
                midge_string_at(&a, (size_t)(at.offsets[0] + i * row.strides[0]));
            const midge_string y =
                midge_string_at(&b, (size_t)(at.offsets[1] + i * row.strides[1]));
            const bool is_equal = x.size == y.size && memcmp(x.bytes, y.bytes, x.size) == 0;
            *output++ = is_equal == (node->def->code == TFL_OP_EQUAL);
        }
    }
    return MIDGE_OK;
}

static midge_compared compared(const midge_node *node, uint32_t position) {
    const midge_tensor input = midge_node_input(node, position);
    return heeds_scales(node) ? (midge_compared){input.zero_point, input.scale}
                              : (midge_compared){0, 1.0f};
}

midge_compare_params midge_comparison_of(const midge_node *node) {
    midge_compare_params params = {
        .orders = orders_of(node),
        .type = (int16_t)midge_node_input_type(node, 0),
        .a = compared(node, 0),
        .b = compared(node, 1),
    };
    midge_node_broadcast_loop(node, &params.loop);
    return params;
}

static midge_status lower_comparison(midge_node *node, const midge_step_kind *kind) {
    const midge_compare_params params = midge_comparison_of(node);
    return midge_emit_binary(node, kind, &params,
                             sizeof params - midge_loop_unused_bytes(&params.loop));
}

static midge_status lower_comparison_f32(midge_node *node) {
    return lower_comparison(node, &midge_step_compare_f32);
}

static midge_status lower_comparison_q8(midge_node *node) {
    return lower_comparison(node, &midge_step_compare_quantized);
}

static midge_status lower_comparison_any(midge_node *node) {
    return lower_comparison(node, heeds_scales(node) ? &midge_step_compare_quantized
                                                     : &midge_step_compare_any);
}

enum {
    SET_ANY = ((int)MIDGE_SET(MIDGE_BOOL) | MIDGE_SET_SIGNED | MIDGE_SET_REAL) &
              ~(MIDGE_SET_F32 | MIDGE_SET_Q8),
};

static const midge_op_def equal_strings = {TFL_OP_EQUAL, {2, 2, 1}, .prepare = prepare_strings};
static const midge_op_def not_equal_strings = {
    TFL_OP_NOT_EQUAL, {2, 2, 1}, .prepare = prepare_strings};
static const midge_op_def equal = {TFL_OP_EQUAL, {2, 2, 1}, .prepare = prepare_comparison};
static const midge_op_def not_equal = {TFL_OP_NOT_EQUAL, {2, 2, 1}, .prepare = prepare_comparison};
static const midge_op_def less = {TFL_OP_LESS, {2, 2, 1}, .prepare = prepare_comparison};
static const midge_op_def less_equal = {
    TFL_OP_LESS_EQUAL, {2, 2, 1}, .prepare = prepare_comparison};
static const midge_op_def greater = {TFL_OP_GREATER, {2, 2, 1}, .prepare = prepare_comparison};
static const midge_op_def greater_equal = {
    TFL_OP_GREATER_EQUAL, {2, 2, 1}, .prepare = prepare_comparison};

const midge_operator midge_op_equal_f32 = {&equal, MIDGE_SET_F32, .lower = lower_comparison_f32};
const midge_operator midge_op_equal_q8 = {&equal, MIDGE_SET_Q8, .lower = lower_comparison_q8};
const midge_operator midge_op_equal_any = {&equal, SET_ANY, .lower = lower_comparison_any};
const midge_operator midge_op_equal_string = {&equal_strings, MIDGE_SET(MIDGE_STRING)};

const midge_operator midge_op_not_equal_f32 = {&not_equal, MIDGE_SET_F32,
                                               .lower = lower_comparison_f32};
const midge_operator midge_op_not_equal_q8 = {&not_equal, MIDGE_SET_Q8,
                                              .lower = lower_comparison_q8};
const midge_operator midge_op_not_equal_any = {&not_equal, SET_ANY, .lower = lower_comparison_any};
const midge_operator midge_op_not_equal_string = {&not_equal_strings, MIDGE_SET(MIDGE_STRING)};

const midge_operator midge_op_less_f32 = {&less, MIDGE_SET_F32, .lower = lower_comparison_f32};
const midge_operator midge_op_less_q8 = {&less, MIDGE_SET_Q8, .lower = lower_comparison_q8};
const midge_operator midge_op_less_any = {&less, SET_ANY, .lower = lower_comparison_any};

const midge_operator midge_op_less_equal_f32 = {&less_equal, MIDGE_SET_F32,
                                                .lower = lower_comparison_f32};
const midge_operator midge_op_less_equal_q8 = {&less_equal, MIDGE_SET_Q8,
                                               .lower = lower_comparison_q8};
const midge_operator midge_op_less_equal_any = {&less_equal, SET_ANY,
                                                .lower = lower_comparison_any};

const midge_operator midge_op_greater_f32 = {&greater, MIDGE_SET_F32,
                                             .lower = lower_comparison_f32};
const midge_operator midge_op_greater_q8 = {&greater, MIDGE_SET_Q8, .lower = lower_comparison_q8};
const midge_operator midge_op_greater_any = {&greater, SET_ANY, .lower = lower_comparison_any};

const midge_operator midge_op_greater_equal_f32 = {&greater_equal, MIDGE_SET_F32,
                                                   .lower = lower_comparison_f32};
const midge_operator midge_op_greater_equal_q8 = {&greater_equal, MIDGE_SET_Q8,
                                                  .lower = lower_comparison_q8};
const midge_operator midge_op_greater_equal_any = {&greater_equal, SET_ANY,
                                                   .lower = lower_comparison_any};
