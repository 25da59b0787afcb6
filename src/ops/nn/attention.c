// midge.attention: attention on tensors of any layout, as steps/nn/attention.h describes it.

#include "ops/nn/attention.h"

#include <math.h>

#include "numeric/real.h"

enum { AXIS_INTEGERS = 1 + MIDGE_ATTENTION_TENSORS, NUMBERS = 5 };

static midge_status read_attention_constant(midge_node *node, uint32_t position, midge_type type,
                                            int32_t rank, midge_tensor *tensor) {
    *tensor = midge_node_input(node, position);
    if (!tensor->type)
        return midge_invalid(node, "omits input %d", (int)position);
    MIDGE_TRY(midge_expect_type(node, tensor, type));
    MIDGE_TRY(midge_expect_rank(node, tensor, rank));
    return midge_node_read(node, tensor);
}

static midge_status read_attention_numbers(midge_node *node, midge_attention_params *params) {
    midge_tensor tensor;
    MIDGE_TRY(read_attention_constant(node, MIDGE_ATTENTION_NUMBERS, MIDGE_FLOAT32, 1, &tensor));
    MIDGE_TRY(midge_expect_count(node, &tensor, NUMBERS));
    float numbers[NUMBERS];
    for (size_t i = 0; i < NUMBERS; i++)
        numbers[i] = (float)midge_load_real(MIDGE_FLOAT32, tensor.data, i);
    *params = (midge_attention_params){numbers[0], numbers[1], numbers[2], numbers[3],
                                       .fills_where = numbers[4] != 0};
    if (!(params->cap >= 0 && isfinite(params->cap)))
        return midge_invalid(node, "has a cap that is negative or not finite");
    if (!(params->beta > 0 && isfinite(params->beta)))
        return midge_invalid(node, "has a beta that is not positive and finite");
    return MIDGE_OK;
}

// Whether a tensor may have a stride along an axis. The query, for example, has none along the
// keys.
static bool may_step(int32_t axis, int32_t tensor) {
    static const bool has_axis[MIDGE_FIRST_ROW_AXIS][MIDGE_ATTENTION_TENSORS] = {
        [MIDGE_AXIS_OF_KEYS] = {[MIDGE_ATTENTION_KEY] = true,
                                [MIDGE_ATTENTION_VALUE] = true,
                                [MIDGE_ATTENTION_MASK] = true},
        [MIDGE_AXIS_OF_DEPTH] = {[MIDGE_ATTENTION_QUERY] = true, [MIDGE_ATTENTION_KEY] = true},
        [MIDGE_AXIS_OF_VALUE_DEPTH] =
            {[MIDGE_ATTENTION_VALUE] = true, [MIDGE_ATTENTION_OUTPUT] = true},
    };
    return axis >= MIDGE_FIRST_ROW_AXIS || has_axis[axis][tensor];
}

static midge_status read_attention_axes(midge_node *node, midge_attention_params *params) {
    midge_tensor table;
    MIDGE_TRY(read_attention_constant(node, MIDGE_ATTENTION_AXES, MIDGE_INT32, 2, &table));
    params->axis_count = table.shape.dims[0];
    if (params->axis_count < MIDGE_FIRST_ROW_AXIS ||
        params->axis_count > MIDGE_MAX_ATTENTION_AXES || table.shape.dims[1] != AXIS_INTEGERS)
        return midge_invalid_tensor(node, &table, "has shape %p, expected %d to %d axes of %d",
                                    midge_as_text(&table.shape), MIDGE_FIRST_ROW_AXIS,
                                    MIDGE_MAX_ATTENTION_AXES, AXIS_INTEGERS);
    for (int32_t i = 0; i < params->axis_count; i++) {
        midge_attention_axis *axis = &params->axes[i];
        axis->extent = midge_integer_at(&table, i * AXIS_INTEGERS);
        bool is_valid = axis->extent > 0;
        for (int32_t tensor = 0; tensor < MIDGE_ATTENTION_TENSORS; tensor++) {
            const int32_t stride = midge_integer_at(&table, i * AXIS_INTEGERS + 1 + tensor);
            is_valid &= stride == 0 || (stride > 0 && may_step(i, tensor));
            axis->strides[tensor] = stride;
        }
        if (!is_valid)
            return midge_invalid(node, "has an invalid extent or stride for axis %d", (int)i);
    }
    return MIDGE_OK;
}

// Checks that the strides stay inside an input, and that one row reads no more than all of it.
static midge_status check_attention_input(midge_node *node, const midge_attention_params *params,
                                          int32_t position) {
    const midge_tensor input = midge_node_input(node, (uint32_t)position);
    const bool is_mask = position == MIDGE_ATTENTION_MASK;
    if (is_mask && !input.type)
        return MIDGE_OK;
    if (!is_mask || !params->is_mask_boolean)
        MIDGE_TRY(midge_expect_type(node, &input, MIDGE_FLOAT32));
    const int64_t count = midge_shape_count(&input.shape);
    int64_t last = 0, in_row = 1;
    for (int32_t i = 0; i < params->axis_count; i++) {
        last += (int64_t)(params->axes[i].extent - 1) * params->axes[i].strides[position];
        if (i < MIDGE_FIRST_ROW_AXIS && !is_mask && may_step(i, position))
            in_row *= params->axes[i].extent;
        if (last >= count || in_row > count)
            return midge_invalid_tensor(node, &input, "is too small for axis %d", (int)i);
    }
    return MIDGE_OK;
}

// Whether the axes reach each of the output's elements exactly once. That holds if each stride is
// the product of the extents of the axes with smaller strides.
static bool fills_output(const midge_attention_params *params, int32_t count) {
    int64_t total = 1, reached = 1;
    for (int32_t i = MIDGE_AXIS_OF_VALUE_DEPTH; i < params->axis_count && total <= count; i++)
        total *= params->axes[i].extent;
    if (total != count)
        return false;
    for (int32_t round = 0; round < params->axis_count; round++) {
        for (int32_t i = MIDGE_AXIS_OF_VALUE_DEPTH; i < params->axis_count; i++) {
            if (params->axes[i].strides[MIDGE_ATTENTION_OUTPUT] == reached)
                reached *= params->axes[i].extent;
        }
    }
    return reached == count;
}

static midge_status set_attention_output(midge_node *node, const midge_attention_params *params) {
    midge_tensor extents;
    MIDGE_TRY(read_attention_constant(node, MIDGE_ATTENTION_SHAPE, MIDGE_INT32, 1, &extents));
    midge_shape shape = {extents.shape.dims[0]};
    if (shape.rank > MIDGE_MAX_RANK)
        return midge_invalid_tensor(node, &extents, "has more than %d extents", MIDGE_MAX_RANK);
    for (int32_t i = 0; i < shape.rank; i++)
        shape.dims[i] = midge_integer_at(&extents, i);
    MIDGE_TRY(midge_node_set_output(node, 0, MIDGE_FLOAT32, &shape));
    if (!fills_output(params, midge_shape_count(&shape)))
        return midge_invalid(node, "has axes that do not write each element of %p once",
                             midge_as_text(&shape));
    return MIDGE_OK;
}

static midge_status prepare_attention(midge_node *node) {
    midge_attention_params *params = node->options;
    MIDGE_TRY(read_attention_numbers(node, params));
    MIDGE_TRY(read_attention_axes(node, params));
    params->is_mask_boolean = midge_node_input_type(node, MIDGE_ATTENTION_MASK) == MIDGE_BOOL;
    for (int32_t position = 0; position <= MIDGE_ATTENTION_MASK; position++)
        MIDGE_TRY(check_attention_input(node, params, position));
    return set_attention_output(node, params);
}

void midge_attention_operands(midge_node *node, midge_operand *operands) {
    for (uint32_t position = 0; position <= MIDGE_ATTENTION_MASK; position++)
        operands[position] = midge_input_operand(node, position);
    operands[MIDGE_ATTENTION_OUTPUT] = midge_output_operand(node, 0);
}

midge_status midge_lower_attention(midge_node *node) {
    const midge_attention_params *params = node->options;
    midge_operand operands[MIDGE_ATTENTION_OPERANDS];
    midge_attention_operands(node, operands);
    operands[MIDGE_ATTENTION_SCRATCH] =
        midge_scratch(node, (uint64_t)params->axes[MIDGE_AXIS_OF_KEYS].extent * sizeof(float));
    return midge_emit(node, &midge_step_attention, params,
                      sizeof *params - midge_attention_unused_bytes(params), operands);
}

const midge_op_def midge_attention_def = {TFL_OP_CUSTOM,
                                          {3, MIDGE_ATTENTION_INPUTS, 1},
                                          .is_costly = true,
                                          .options_size = sizeof(midge_attention_params),
                                          .custom_name = "midge.attention",
                                          .prepare = prepare_attention};

const midge_operator midge_op_midge_attention = {&midge_attention_def, MIDGE_SET_F32,
                                                 .lower = midge_lower_attention};
