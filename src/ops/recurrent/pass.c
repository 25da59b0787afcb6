#include "ops/recurrent/pass.h"

#include <string.h>

#include "ops/recurrent/variable.h"

static uint32_t count_passes(const midge_node *node) {
    return node->def->options_size / (uint32_t)sizeof(midge_pass);
}

// Preparing ---------------------------------------------------------------------------------------

static bool read_flag(const midge_node *node, midge_field field) {
    return field && midge_option(node, field);
}

static midge_status read_pass_options(midge_node *node, const midge_recurrent_form *form,
                                      midge_pass *pass) {
    midge_sequence *sequence = &pass->sequence;
    sequence->is_time_major = read_flag(node, form->time_major);
    sequence->is_asymmetric = read_flag(node, form->asymmetric);
    if (form->cell_clip) {
        pass->cell_clip = midge_float_option(node, form->cell_clip);
        pass->projection_clip = midge_float_option(node, form->projection_clip);
    }
    const int32_t activation = midge_option(node, form->activation);
    sequence->activation.is_tanh = activation == TFL_ACTIVATION_TANH;
    sequence->activation.is_sign_bit = activation == TFL_ACTIVATION_SIGN_BIT;
    if (sequence->activation.is_tanh || sequence->activation.is_sign_bit)
        return MIDGE_OK;
    return midge_read_activation(node, form->activation, &sequence->activation.range);
}

static void find_pass_inputs(const midge_node *node, const midge_recurrent_form *form,
                             midge_pass *pass) {
    const bool is_backward = pass->sequence.is_backward;
    memset(pass->inputs, MIDGE_NO_INPUT, sizeof pass->inputs);
    for (size_t i = 0; i < MIDGE_COUNT(form->passes[0]); i++) {
        const midge_input_span span = form->passes[is_backward][i];
        for (uint8_t offset = 0; offset < span.count; offset++)
            pass->inputs[span.operand + offset] = (uint8_t)(span.input + offset);
    }
    // Without weights of its own, the auxiliary input is the input of the backward pass.
    if (midge_pass_has(node, pass, MIDGE_SEQUENCE_AUXILIARY) &&
        midge_node_input_index(node, form->auxiliary_weights) < 0) {
        if (is_backward)
            pass->inputs[MIDGE_SEQUENCE_INPUT] = pass->inputs[MIDGE_SEQUENCE_AUXILIARY];
        pass->inputs[MIDGE_SEQUENCE_AUXILIARY] = MIDGE_NO_INPUT;
    }
}

// The shape of the first input, with another last extent.
static MIDGE_OWN_FRAME midge_shape shape_with_width(const midge_node *node, int32_t width) {
    midge_shape shape = midge_node_input_shape(node, 0);
    shape.dims[shape.rank - 1] = width;
    return shape;
}

static MIDGE_OWN_FRAME midge_status read_width(midge_node *node, const midge_pass *pass,
                                               uint32_t operand, int32_t *width) {
    const midge_tensor input = midge_pass_tensor(node, pass, operand);
    if (input.index < 0)
        return MIDGE_OK;
    *width = midge_shape_from_end(&input.shape, 0);
    const midge_shape shape = shape_with_width(node, *width);
    MIDGE_TRY(midge_expect_type(node, &input, midge_node_input_type(node, 0)));
    return midge_expect_shape(node, &input, &shape);
}

static midge_status prepare_pass(midge_node *node, const midge_recurrent_form *form,
                                 midge_pass *pass) {
    midge_sequence *sequence = &pass->sequence;
    MIDGE_TRY(read_pass_options(node, form, pass));
    find_pass_inputs(node, form, pass);

    const midge_shape shape = midge_node_input_shape(node, 0);
    sequence->batches = shape.dims[sequence->is_time_major];
    sequence->times = shape.rank == 2 ? 1 : shape.dims[!sequence->is_time_major];
    MIDGE_TRY(read_width(node, pass, MIDGE_SEQUENCE_INPUT, &sequence->inputs));
    MIDGE_TRY(read_width(node, pass, MIDGE_SEQUENCE_AUXILIARY, &sequence->auxiliary_inputs));
    MIDGE_TRY(form->check(node, pass));
    sequence->output_stride = sequence->outputs;
    return MIDGE_OK;
}

midge_status midge_prepare_passes(midge_node *node, const midge_recurrent_form *form) {
    const midge_tensor input = midge_node_input(node, 0);
    const bool merges = read_flag(node, form->merge_outputs);
    const uint32_t outputs = merges ? 1 : count_passes(node);
    if (node->file.outputs.count != outputs)
        return midge_invalid(node, "has %u outputs, expected %u",
                             (unsigned)node->file.outputs.count, (unsigned)outputs);
    MIDGE_TRY(midge_expect_rank(node, &input, form->rank));

    midge_pass *passes = node->options;
    for (uint32_t i = 0; i < count_passes(node); i++) {
        passes[i].sequence.is_backward = i == 1;
        passes[i].output = merges ? 0 : (uint8_t)i;
        MIDGE_TRY(prepare_pass(node, form, &passes[i]));
    }
    if (merges) {
        passes[1].output_offset = passes[0].sequence.outputs;
        passes[0].sequence.output_stride = passes[1].sequence.output_stride =
            midge_saturate((int64_t)passes[0].sequence.outputs + passes[1].sequence.outputs);
    }
    for (uint32_t i = 0; i < outputs; i++) {
        const midge_shape shape = shape_with_width(node, passes[i].sequence.output_stride);
        MIDGE_TRY(midge_node_set_output(node, i, input.type, &shape));
    }
    return midge_expect_quantized_io(node);
}

// Checks ------------------------------------------------------------------------------------------

static midge_status require(midge_node *node, const midge_pass *pass, uint32_t operand,
                            midge_tensor *tensor) {
    midge_node_read_tensor(node, midge_node_input_index(node, pass->inputs[operand]), tensor);
    if (tensor->index >= 0)
        return MIDGE_OK;
    return midge_invalid(node, "input %d is omitted, but its other inputs call for it",
                         pass->inputs[operand]);
}

midge_status midge_read_extent(midge_node *node, const midge_pass *pass, uint32_t operand,
                               int32_t axis, int32_t *extent) {
    midge_tensor matrix;
    MIDGE_TRY(require(node, pass, operand, &matrix));
    MIDGE_TRY(midge_expect_rank(node, &matrix, 2));
    *extent = matrix.shape.dims[axis];
    return MIDGE_OK;
}

midge_status midge_expect_operand(midge_node *node, const midge_pass *pass, uint32_t operand,
                                  midge_type type, int32_t rows, int32_t columns) {
    if (type == MIDGE_TYPE_NONE && !midge_pass_has(node, pass, operand))
        return MIDGE_OK;
    midge_tensor tensor;
    MIDGE_TRY(require(node, pass, operand, &tensor));
    if (type == MIDGE_TYPE_NONE)
        return midge_invalid(node, "input %d is given, but its other inputs leave no use for it",
                             pass->inputs[operand]);
    const midge_shape shape = midge_matrix_shape(rows, columns);
    MIDGE_TRY(midge_expect_type(node, &tensor, type));
    MIDGE_TRY(midge_expect_shape(node, &tensor, &shape));
    // Old converters label the int8 weights of hybrid operators as uint8, with any zero point.
    if (type == MIDGE_UINT8)
        return midge_expect_quantized(node, &tensor);
    return type == MIDGE_INT8 || type == MIDGE_INT16 ? midge_expect_symmetric(node, &tensor)
                                                     : MIDGE_OK;
}

midge_status midge_expect_state(midge_node *node, const midge_pass *pass, uint32_t operand,
                                midge_type type, int32_t width) {
    midge_tensor state;
    MIDGE_TRY(require(node, pass, operand, &state));
    MIDGE_TRY(midge_expect_variable(node, &state));
    MIDGE_TRY(midge_expect_type(node, &state, type));
    if (midge_shape_count(&state.shape) != (int64_t)pass->sequence.batches * width)
        return midge_invalid_tensor(
            node, &state, "has shape %p, but must hold the state of %d batches, %d elements each",
            midge_as_text(&state.shape), (int)pass->sequence.batches, (int)width);
    return type == MIDGE_FLOAT32 ? MIDGE_OK : midge_expect_quantized(node, &state);
}

// Lowering ----------------------------------------------------------------------------------------

// Finds the operands that are inputs of the node, and returns whether any has 8 bits.
static MIDGE_OWN_FRAME bool find_pass_operands(midge_node *node, const midge_pass *pass,
                                               uint32_t count, midge_operand *operands) {
    bool has_bytes = false;
    for (uint32_t i = 0; i < count; i++) {
        midge_tensor tensor;
        midge_node_read_tensor(node, midge_node_input_index(node, pass->inputs[i]), &tensor);
        operands[i] = midge_writable_operand(node, &tensor);
        has_bytes |= midge_type_in(tensor.type, MIDGE_SET_Q8);
    }
    return has_bytes;
}

static MIDGE_OWN_FRAME midge_operand pass_scales(midge_node *node, const midge_pass *pass,
                                                 uint32_t count) {
    float scales[MIDGE_PASS_OPERANDS];
    for (uint32_t i = 0; i < count; i++)
        scales[i] = midge_node_input_scale(node, pass->inputs[i]);
    return midge_constant(node, scales, count * sizeof *scales);
}

midge_status midge_emit_pass(midge_node *node, const midge_pass *pass, const midge_step_kind *kind,
                             size_t scratch, const void *params, size_t params_size) {
    const midge_sequence *sequence = &pass->sequence;
    if (midge_node_output_bytes(node, pass->output) == 0)
        return MIDGE_OK;

    midge_operand operands[MIDGE_PASS_OPERANDS];
    const midge_type type = midge_node_output_type(node, pass->output);
    const bool is_hybrid =
        find_pass_operands(node, pass, kind->operand_count, operands) && type == MIDGE_FLOAT32;
    const int32_t width = midge_sequence_width(sequence);
    operands[MIDGE_SEQUENCE_OUTPUT] =
        midge_operand_plus(midge_output_operand(node, pass->output),
                           (size_t)pass->output_offset * midge_type_size(type));
    if (scratch)
        operands[MIDGE_SEQUENCE_SCRATCH] = midge_scratch(node, (uint64_t)width * scratch);
    if (is_hybrid) {
        const int32_t inputs = MIDGE_MAX(sequence->inputs, sequence->auxiliary_inputs);
        operands[MIDGE_SEQUENCE_QUANTIZED] =
            midge_scratch(node, (uint64_t)MIDGE_MAX(width, inputs));
        operands[MIDGE_SEQUENCE_SCALES] = pass_scales(node, pass, kind->operand_count);
    }
    return midge_emit(node, kind, params, params_size, operands);
}

midge_status midge_lower_passes(midge_node *node, const midge_step_kind *kind,
                                midge_status (*lower)(midge_node *node, const midge_pass *pass,
                                                      const midge_step_kind *kind)) {
    const midge_pass *passes = node->options;
    for (uint32_t i = 0; i < count_passes(node); i++)
        MIDGE_TRY(lower(node, &passes[i], kind));
    return MIDGE_OK;
}
