// CONCATENATION and PACK, whose output is all their inputs, one after another along an axis.

#include "ops/movement/axes.h"
#include "ops/movement/background.h"
#include "ops/movement/list_write.h"
#include "ops/movement/view.h"
#include "ops/requantize.h"

typedef struct {
    int32_t axis;
    bool is_list_write;
} concatenation_options;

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
    ((concatenation_options *)node->options)->axis = axis;
    return midge_node_set_output(node, 0, first.type, &shape);
}

static midge_status prepare_pack(midge_node *node) {
    return stack(node, midge_option(node, TFL_PACK_OPTIONS_AXIS));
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
    ((concatenation_options *)node->options)->axis = axis;

    midge_shape shape = first.shape;
    int64_t extent = 0;
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        const midge_tensor input = midge_node_input(node, i);
        MIDGE_TRY(midge_expect_type(node, &input, first.type));
        shape.dims[axis] = input.shape.dims[axis];
        if (!midge_shape_equal(&shape, &input.shape))
            return midge_invalid_tensor(
                node, &input, "has shape %p, which cannot join %p along axis %d",
                midge_as_text(&input.shape), midge_as_text(&first.shape), (int)axis);
        extent += input.shape.dims[axis];
    }
    shape.dims[axis] = midge_saturate(extent);
    if (midge_is_list_write(node)) {
        ((concatenation_options *)node->options)->is_list_write = true;
        MIDGE_TRY(midge_prepare_list_write(node, &shape));
    }
    return midge_node_set_output(node, 0, first.type, &shape);
}

static midge_status lower_concatenation(midge_node *node) {
    const concatenation_options *options = node->options;
    if (options->is_list_write)
        return midge_lower_list_write(node);
    midge_output_operand(node, 0); // Places it before the inputs.
    MIDGE_TRY(midge_clear_spare_bits(node));
    return midge_emit_pieces(node, midge_node_output_index(node, 0), options->axis, true);
}

// Limits of CONCATENATION: It takes no fused activation.
static const midge_op_def concatenation = {TFL_OP_CONCATENATION,
                                           {1, MIDGE_ANY_COUNT, 1},
                                           .options_size = sizeof(concatenation_options),
                                           .prepare = prepare_concatenation,
                                           .copied_inputs = MIDGE_COPIES_ALL};
static const midge_op_def pack = {TFL_OP_PACK,
                                  {1, MIDGE_ANY_COUNT, 1},
                                  .options_size = sizeof(concatenation_options),
                                  .prepare = prepare_pack,
                                  .copied_inputs = MIDGE_COPIES_ALL};

// Converters do write uint8 inputs with different scales, so this registration always links the
// requantisation code.
const midge_operator midge_op_concatenation = {
    &concatenation, MIDGE_SET_MOVABLE, .lower = lower_concatenation, .open = midge_open_requantize};
const midge_operator midge_op_pack = {&pack, MIDGE_SET_MOVABLE, .lower = lower_concatenation};
