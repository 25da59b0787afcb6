// CONCATENATION and PACK, whose output is all their inputs, one after another along an axis.

#include <math.h>

#include "base/round.h"
#include "ops/movement/axes.h"
#include "ops/movement/background.h"
#include "ops/movement/list_write.h"
#include "ops/movement/view.h"
#include "ops/quantized.h"
#include "steps/unary_quantized.h"

typedef struct {
    int32_t axis;
    bool is_list_write;
} options;

// Joins the inputs along a new axis.
static midge_status stack(midge_node *node, int32_t axis) {
    const midge_tensor first = midge_node_input(node, 0);
    for (uint32_t i = 1; i < node->file.inputs.count; i++) {
        const midge_tensor input = midge_node_input(node, i);
        MIDGE_TRY(midge_expect_type(node, &input, first.type));
        MIDGE_TRY(midge_expect_shape(node, &input, &first.shape));
    }
    midge_shape shape;
    MIDGE_TRY(midge_insert_axis(node, &first, &axis, (int32_t)node->file.inputs.count, &shape));
    ((options *)node->options)->axis = axis;
    return midge_node_set_output(node, 0, first.type, &shape);
}

static midge_status prepare_pack(midge_node *node) {
    return stack(node, midge_option(node, TFL_PACK_OPTIONS_AXIS));
}

static bool needs_rescaling(const midge_tensor *input, const midge_tensor *output) {
    return input->type == MIDGE_UINT8 &&
           (input->scale != output->scale || input->zero_point != output->zero_point);
}

static midge_status check_quantization(midge_node *node, const midge_tensor *input,
                                       const midge_tensor *output) {
    if (input->type == MIDGE_INT8)
        return midge_expect_same_quantization(node, input, output);
    if (!needs_rescaling(input, output))
        return MIDGE_OK;
    MIDGE_TRY(midge_expect_quantized(node, input));
    return midge_expect_quantized(node, output);
}

static midge_status prepare_concatenation(midge_node *node) {
    if (midge_option(node, TFL_CONCATENATION_OPTIONS_FUSED_ACTIVATION_FUNCTION) !=
        TFL_ACTIVATION_NONE)
        return midge_unsupported(node, "has a fused activation, which is not supported");
    const midge_tensor first = midge_node_input(node, 0);
    const midge_tensor output = midge_node_output(node, 0);
    int32_t axis = midge_option(node, TFL_CONCATENATION_OPTIONS_AXIS);
    if (first.shape.rank == 0)
        return stack(node, axis);
    MIDGE_TRY(midge_expect_type(node, &output, first.type));
    MIDGE_TRY(midge_resolve_axis(node, &first, &axis));
    ((options *)node->options)->axis = axis;

    midge_shape shape = first.shape;
    int64_t extent = 0;
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        const midge_tensor input = midge_node_input(node, i);
        MIDGE_TRY(midge_expect_type(node, &input, first.type));
        MIDGE_TRY(check_quantization(node, &input, &output));
        shape.dims[axis] = input.shape.dims[axis];
        if (!midge_shape_equal(&shape, &input.shape))
            return midge_invalid_tensor(node, &input,
                                        "has shape %s, which cannot join %s along axis %d",
                                        midge_shape_text(&input.shape).text,
                                        midge_shape_text(&first.shape).text, (int)axis);
        extent += input.shape.dims[axis];
    }
    shape.dims[axis] = midge_saturate(extent);
    if (midge_is_list_write(node)) {
        ((options *)node->options)->is_list_write = true;
        MIDGE_TRY(midge_prepare_list_write(node, &shape));
    }
    return midge_node_set_output(node, 0, first.type, &shape);
}

// Moves `from` to a copy of input number `position` in the output's quantisation.
static midge_status rescale(midge_node *node, uint32_t position, const midge_tensor *output,
                            midge_view *from) {
    const midge_tensor input = midge_node_input(node, position);
    const float factor = input.scale * (1.0f / output->scale);
    const float offset = (float)-input.zero_point * factor;
    uint8_t table[MIDGE_LOOKUP_BYTES];
    for (size_t byte = 0; byte < sizeof table; byte++)
        table[byte] =
            midge_q8_store_float(midge_roundf((float)byte * factor + offset), midge_q8_of(output));

    const midge_count_params params = {(uint32_t)input.bytes};
    const midge_operand operands[] = {from->start, midge_scratch(node, input.bytes),
                                      midge_plan_constant(node, table, sizeof table)};
    from->start = operands[1];
    return midge_emit(node, &midge_step_lookup, &params, sizeof params, operands);
}

static midge_status lower(midge_node *node) {
    if (((const options *)node->options)->is_list_write)
        return midge_lower_list_write(node);
    const int32_t axis = ((const options *)node->options)->axis;
    const midge_tensor output = midge_node_output(node, 0);
    midge_view rest = midge_view_of(node, &output);
    MIDGE_TRY(midge_clear_spare_bits(node));
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        const midge_tensor input = midge_node_input(node, i);
        const bool has_axis = input.shape.rank == output.shape.rank;
        const midge_view to = has_axis ? rest : midge_view_without(rest, axis);
        midge_view from = midge_view_of(node, &input);
        if (has_axis && needs_rescaling(&input, &output))
            MIDGE_TRY(rescale(node, i, &output, &from));
        MIDGE_TRY(midge_emit_copy(node, input.type, &input.shape, &from, &to));
        rest = midge_view_skip(rest, axis, has_axis ? input.shape.dims[axis] : 1);
    }
    return MIDGE_OK;
}

// Limits of CONCATENATION: It takes no fused activation. int8 inputs must be quantised as the
// output is.
static const midge_op_def concatenation = {TFL_OP_CONCATENATION,
                                           {1, MIDGE_ANY_COUNT, 1},
                                           .options_size = sizeof(options),
                                           .prepare = prepare_concatenation};
static const midge_op_def pack = {
    TFL_OP_PACK, {1, MIDGE_ANY_COUNT, 1}, .options_size = sizeof(options), .prepare = prepare_pack};

const midge_operator midge_op_concatenation = {&concatenation, MIDGE_SET_MOVABLE, .lower = lower};
const midge_operator midge_op_pack = {&pack, MIDGE_SET_MOVABLE, .lower = lower};
