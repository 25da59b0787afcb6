// CAST, and the operators that make complex numbers real: REAL, IMAG and COMPLEX_ABS.

#include "ops/elementwise/cast.h"

#include "steps/elementwise/cast.h"

enum {
    SET_NUMBERS =
        (MIDGE_SET(MIDGE_TYPE_COUNT) - 1) & ~(MIDGE_SET(MIDGE_TYPE_NONE) | MIDGE_SET(MIDGE_STRING) |
                                              MIDGE_SET(MIDGE_RESOURCE) | MIDGE_SET(MIDGE_VARIANT)),
};

// The options repeat the tensors' types, and converters often leave them out.
static midge_status prepare_cast(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor output = midge_node_output(node, 0);
    if (!midge_type_in(output.type, SET_NUMBERS))
        return midge_unsupported_tensor(node, &output, "has type %s, expected bool or numbers",
                                        midge_type_name(output.type));
    return midge_node_set_output(node, 0, output.type, &input.shape);
}

static midge_status prepare_complex(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    return midge_node_set_output(node, 0, midge_part_type(input.type), &input.shape);
}

static midge_status emit_elementwise_cast(midge_node *node, const midge_step_kind *kind,
                                          size_t skipped_bytes) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_type to = midge_node_output_type(node, 0);
    const midge_cast_params params = {(uint32_t)midge_shape_count(&input.shape),
                                      (int16_t)input.type, (int16_t)to};
    // Elements smaller than a byte cannot be cast in place: a store would clear the next elements
    // in its byte.
    if (midge_type_size(input.type) > 0)
        midge_overwrite_input(node, 0);
    const midge_operand operands[] = {
        midge_operand_plus(midge_input_operand(node, 0), skipped_bytes),
        midge_output_operand(node, 0)};
    return midge_emit(node, kind, &params, sizeof params, operands);
}

midge_status midge_lower_cast(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor output = midge_node_output(node, 0);
    if (input.type == output.type)
        return midge_emit_same_bytes(node, &output, &input);
    return emit_elementwise_cast(node, &midge_step_cast, 0);
}

midge_status midge_emit_in_float32(midge_node *node, const midge_step_kind *kind,
                                   const void *params, size_t params_size) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor output = midge_node_output(node, 0);
    const midge_cast_params widen = {(uint32_t)midge_shape_count(&input.shape), (int16_t)input.type,
                                     MIDGE_FLOAT32};
    const midge_cast_params narrow = {(uint32_t)midge_shape_count(&output.shape), MIDGE_FLOAT32,
                                      (int16_t)output.type};
    // Step i reads stages[i] and writes stages[i + 1].
    const midge_operand stages[] = {
        midge_operand_of(node, &input),
        midge_scratch(node, (uint64_t)widen.count * sizeof(float)),
        midge_scratch(node, (uint64_t)narrow.count * sizeof(float)),
        midge_operand_of(node, &output),
    };
    MIDGE_TRY(midge_emit(node, &midge_step_cast, &widen, sizeof widen, &stages[0]));
    MIDGE_TRY(midge_emit(node, kind, params, params_size, &stages[1]));
    return midge_emit(node, &midge_step_cast, &narrow, sizeof narrow, &stages[2]);
}

// A cast of a complex number keeps its real part. Starting one part later gives the imaginary part.
static midge_status lower_imag(midge_node *node) {
    return emit_elementwise_cast(node, &midge_step_cast,
                                 midge_type_size(midge_node_output_type(node, 0)));
}

static midge_status lower_complex_abs(midge_node *node) {
    return emit_elementwise_cast(node, &midge_step_complex_abs, 0);
}

static const midge_op_def cast = {
    TFL_OP_CAST, {1, 1, 1}, .expands_weights = true, .prepare = prepare_cast};
static const midge_op_def real = {TFL_OP_REAL, {1, 1, 1}, .prepare = prepare_complex};
static const midge_op_def imag = {TFL_OP_IMAG, {1, 1, 1}, .prepare = prepare_complex};
static const midge_op_def complex_abs = {TFL_OP_COMPLEX_ABS, {1, 1, 1}, .prepare = prepare_complex};

const midge_operator midge_op_cast = {&cast, SET_NUMBERS, .lower = midge_lower_cast};
const midge_operator midge_op_real = {&real, MIDGE_SET_COMPLEX, .lower = midge_lower_cast};
const midge_operator midge_op_imag = {&imag, MIDGE_SET_COMPLEX, .lower = lower_imag};
const midge_operator midge_op_complex_abs = {&complex_abs, MIDGE_SET_COMPLEX,
                                             .lower = lower_complex_abs};
