// The binary operators that work on elements as they are stored.

#include "ops/elementwise/binary.h"
#include "ops/quantized.h"

static midge_status prepare_plain_binary(midge_node *node) {
    // ATAN2 has a step of its own, and needs no entry.
    static const uint8_t functions[] = {
        [TFL_OP_MAXIMUM] = MIDGE_BINARY_MAXIMUM,
        [TFL_OP_MINIMUM] = MIDGE_BINARY_MINIMUM,
        [TFL_OP_FLOOR_DIV] = MIDGE_BINARY_FLOOR_DIV,
        [TFL_OP_FLOOR_MOD] = MIDGE_BINARY_FLOOR_MOD,
        [TFL_OP_POW] = MIDGE_BINARY_POW,
        [TFL_OP_LOGICAL_AND] = MIDGE_BINARY_AND,
        [TFL_OP_LOGICAL_OR] = MIDGE_BINARY_MAXIMUM,
        [TFL_OP_BITWISE_XOR] = MIDGE_BINARY_XOR,
        [TFL_OP_RIGHT_SHIFT] = MIDGE_BINARY_SHIFT_RIGHT,
        [TFL_OP_STABLEHLO_ADD] = MIDGE_BINARY_ADD,
        [TFL_OP_STABLEHLO_MULTIPLY] = MIDGE_BINARY_MUL,
        [TFL_OP_STABLEHLO_MAXIMUM] = MIDGE_BINARY_MAXIMUM,
        [TFL_OP_STABLEHLO_MINIMUM] = MIDGE_BINARY_MINIMUM,
        [TFL_OP_STABLEHLO_AND] = MIDGE_BINARY_AND,
        [TFL_OP_STABLEHLO_SHIFT_LEFT] = MIDGE_BINARY_SHIFT_LEFT,
    };
    const midge_type type = midge_node_input_type(node, 0);
    const midge_tensor b = midge_node_input(node, 1);
    MIDGE_TRY(midge_expect_type(node, &b, type));
    return midge_prepare_binary(node, functions[node->def->code], type);
}

// A sum or remainder of stored integers is right for any scale, if all the tensors share it.
static midge_status prepare_sum(midge_node *node) {
    MIDGE_TRY(prepare_plain_binary(node));
    return midge_expect_scale_throughout(node, midge_node_output_scale(node, 0));
}

static midge_status prepare_plain_product(midge_node *node) {
    MIDGE_TRY(prepare_plain_binary(node));
    return midge_expect_scale_throughout(node, 1.0f);
}

static midge_status lower_extreme_q8(midge_node *node) {
    midge_binary_params params = *(const midge_binary_params *)node->options;
    params.numbers.q8 = (midge_binary_q8){.a = midge_q8_format((midge_type)params.type, 0)};
    return midge_emit_binary(node, &midge_step_binary_q8, &params,
                             sizeof params - midge_loop_unused_bytes(&params.loop));
}

static midge_status lower_floor_div_f32(midge_node *node) {
    return midge_lower_binary(node, &midge_step_floor_div_f32);
}

static midge_status lower_floor_mod_f32(midge_node *node) {
    return midge_lower_binary(node, &midge_step_floor_mod_f32);
}

static midge_status lower_pow_f32(midge_node *node) {
    return midge_lower_binary(node, &midge_step_pow_f32);
}

static midge_status lower_atan2(midge_node *node) {
    return midge_lower_binary(node, &midge_step_atan2_real);
}

enum {
    SET_LOGICAL = MIDGE_SET(MIDGE_BOOL),
    SET_INTEGERS = MIDGE_SET_SIGNED | MIDGE_SET_UNSIGNED,
    SET_UP_TO_32_BITS = SET_INTEGERS ^ MIDGE_SET(MIDGE_INT64) ^ MIDGE_SET(MIDGE_UINT64),
    SET_EXTREME_ANY = (MIDGE_SET_SIGNED | MIDGE_SET_REAL) & ~(MIDGE_SET_F32 | MIDGE_SET_Q8),
    SET_STABLEHLO_ANY = (SET_LOGICAL | SET_INTEGERS | MIDGE_SET_REAL) & ~MIDGE_SET_F32,
};

#define EXTREME(code)                                                                              \
    {                                                                                              \
        code, {2, 2, 1}, .copied_inputs = MIDGE_COPIES_ALL,                                        \
                         .options_size = sizeof(midge_binary_params),                              \
                         .prepare = prepare_plain_binary                                           \
    }

static const midge_op_def maximum_def = EXTREME(TFL_OP_MAXIMUM);
static const midge_op_def minimum_def = EXTREME(TFL_OP_MINIMUM);
// Limits of FLOOR_DIV, FLOOR_MOD: an integer divisor of zero fails the run.
//
// Limits of FLOOR_DIV, STABLEHLO_MULTIPLY: quantised tensors need the scale 1 and the zero point 0.
//
// Limits of FLOOR_MOD, STABLEHLO_ADD: quantised tensors need one scale and the zero point 0.
static const midge_op_def floor_div_def = MIDGE_BINARY_DEF(TFL_OP_FLOOR_DIV, prepare_plain_product);
static const midge_op_def floor_mod_def = MIDGE_BINARY_DEF(TFL_OP_FLOOR_MOD, prepare_sum);
// Limits of POW: a negative int32 exponent fails the run.
static const midge_op_def pow_def = MIDGE_BINARY_DEF(TFL_OP_POW, prepare_plain_binary);
static const midge_op_def arctangent = MIDGE_BINARY_DEF(TFL_OP_ATAN2, prepare_plain_binary);
static const midge_op_def logical_and = MIDGE_BINARY_DEF(TFL_OP_LOGICAL_AND, prepare_plain_binary);
static const midge_op_def logical_or = MIDGE_BINARY_DEF(TFL_OP_LOGICAL_OR, prepare_plain_binary);
static const midge_op_def bitwise_xor = MIDGE_BINARY_DEF(TFL_OP_BITWISE_XOR, prepare_plain_binary);
static const midge_op_def right_shift = MIDGE_BINARY_DEF(TFL_OP_RIGHT_SHIFT, prepare_plain_binary);
static const midge_op_def stablehlo_add = MIDGE_BINARY_DEF(TFL_OP_STABLEHLO_ADD, prepare_sum);
static const midge_op_def stablehlo_multiply =
    MIDGE_BINARY_DEF(TFL_OP_STABLEHLO_MULTIPLY, prepare_plain_product);
static const midge_op_def stablehlo_maximum = EXTREME(TFL_OP_STABLEHLO_MAXIMUM);
static const midge_op_def stablehlo_minimum = EXTREME(TFL_OP_STABLEHLO_MINIMUM);
static const midge_op_def stablehlo_and =
    MIDGE_BINARY_DEF(TFL_OP_STABLEHLO_AND, prepare_plain_binary);
static const midge_op_def stablehlo_shift_left =
    MIDGE_BINARY_DEF(TFL_OP_STABLEHLO_SHIFT_LEFT, prepare_plain_binary);

const midge_operator midge_op_maximum_f32 = {&maximum_def, MIDGE_SET_F32,
                                             .lower = midge_lower_binary_f32};
const midge_operator midge_op_maximum_q8 = {&maximum_def, MIDGE_SET_Q8, .lower = lower_extreme_q8};
const midge_operator midge_op_maximum_any = {&maximum_def, SET_EXTREME_ANY,
                                             .lower = midge_lower_binary_any};
const midge_operator midge_op_minimum_f32 = {&minimum_def, MIDGE_SET_F32,
                                             .lower = midge_lower_binary_f32};
const midge_operator midge_op_minimum_q8 = {&minimum_def, MIDGE_SET_Q8, .lower = lower_extreme_q8};
const midge_operator midge_op_minimum_any = {&minimum_def, SET_EXTREME_ANY,
                                             .lower = midge_lower_binary_any};

const midge_operator midge_op_floor_div_f32 = {&floor_div_def, MIDGE_SET_F32,
                                               .lower = lower_floor_div_f32};
const midge_operator midge_op_floor_div_any = {&floor_div_def, MIDGE_SET_SIGNED,
                                               .lower = midge_lower_binary_integer};
const midge_operator midge_op_floor_mod_f32 = {&floor_mod_def, MIDGE_SET_F32,
                                               .lower = lower_floor_mod_f32};
const midge_operator midge_op_floor_mod_any = {&floor_mod_def, MIDGE_SET_SIGNED,
                                               .lower = midge_lower_binary_integer};
const midge_operator midge_op_pow_f32 = {&pow_def, MIDGE_SET_F32, .lower = lower_pow_f32};
const midge_operator midge_op_pow_any = {&pow_def, MIDGE_SET(MIDGE_INT32),
                                         .lower = midge_lower_binary_integer};
const midge_operator midge_op_atan2 = {&arctangent, MIDGE_SET_REAL, .lower = lower_atan2};

const midge_operator midge_op_logical_and = {&logical_and, SET_LOGICAL,
                                             .lower = midge_lower_binary_integer};
const midge_operator midge_op_logical_or = {&logical_or, SET_LOGICAL,
                                            .lower = midge_lower_binary_integer};
const midge_operator midge_op_bitwise_xor = {&bitwise_xor, SET_UP_TO_32_BITS,
                                             .lower = midge_lower_binary_integer};
const midge_operator midge_op_right_shift = {&right_shift, SET_UP_TO_32_BITS,
                                             .lower = midge_lower_binary_integer};

const midge_operator midge_op_stablehlo_add_f32 = {&stablehlo_add, MIDGE_SET_F32,
                                                   .lower = midge_lower_binary_f32};
const midge_operator midge_op_stablehlo_add_any = {&stablehlo_add, SET_STABLEHLO_ANY,
                                                   .lower = midge_lower_binary_any};
const midge_operator midge_op_stablehlo_multiply_f32 = {&stablehlo_multiply, MIDGE_SET_F32,
                                                        .lower = midge_lower_binary_f32};
const midge_operator midge_op_stablehlo_multiply_any = {&stablehlo_multiply, SET_STABLEHLO_ANY,
                                                        .lower = midge_lower_binary_any};
const midge_operator midge_op_stablehlo_maximum_f32 = {&stablehlo_maximum, MIDGE_SET_F32,
                                                       .lower = midge_lower_binary_f32};
const midge_operator midge_op_stablehlo_maximum_any = {&stablehlo_maximum, SET_STABLEHLO_ANY,
                                                       .lower = midge_lower_binary_any};
const midge_operator midge_op_stablehlo_minimum_f32 = {&stablehlo_minimum, MIDGE_SET_F32,
                                                       .lower = midge_lower_binary_f32};
const midge_operator midge_op_stablehlo_minimum_any = {&stablehlo_minimum, SET_STABLEHLO_ANY,
                                                       .lower = midge_lower_binary_any};
const midge_operator midge_op_stablehlo_and = {&stablehlo_and, SET_LOGICAL | SET_INTEGERS,
                                               .lower = midge_lower_binary_integer};
const midge_operator midge_op_stablehlo_shift_left = {&stablehlo_shift_left, MIDGE_SET_SIGNED,
                                                      .lower = midge_lower_binary_integer};
