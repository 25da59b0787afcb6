#include "backends/cpu/pad.h"

#include "backends/cpu/substitution.h"
#include "ops/movement/background.h"
#include "ops/movement/pad.h"
#include "ops/movement/view.h"

enum { LEAST_PADDED_BYTES = 16384, LEAST_RUN_BYTES = 128 };

// The borders between short runs of the input take longer to fill than the whole output does.
bool midge_is_large_pad(const midge_node *node) {
    if (node->def->code != TFL_OP_PAD && node->def->code != TFL_OP_PADV2)
        return false;
    const midge_tensor input = midge_node_input(node, 0);
    const midge_pad_options *pad = node->options;
    size_t run = midge_type_size(input.type);
    for (int32_t axis = input.shape.rank - 1; axis >= 0; axis--) {
        run *= (size_t)input.shape.dims[axis];
        if (pad->before[axis] || pad->after[axis])
            break;
    }
    return input.bytes >= LEAST_PADDED_BYTES && run >= LEAST_RUN_BYTES;
}

// The third input if there is one, and otherwise a real zero.
static midge_operand padding_of(midge_node *node, const midge_tensor *output) {
    if (midge_node_input(node, 2).type != MIDGE_TYPE_NONE)
        return midge_input_operand(node, 2);
    const int64_t element[2] = {midge_has_zero_point(output->type) ? output->zero_point : 0};
    return midge_constant(node, element, midge_type_size(output->type));
}

// Each axis has a border before and after the part of the output that is still to be written.
midge_status midge_lower_large_pad(midge_node_group *fused) {
    midge_node *node = &fused->nodes[0];
    const midge_pad_options *pad = node->options;
    const midge_tensor input = midge_node_input(node, 0), output = midge_node_output(node, 0);
    const midge_view padding = {.start = padding_of(node, &output)};
    const midge_view from = midge_view_of(node, &input);
    const midge_step *before = node->emitter->last;
    midge_view rest = midge_view_of(node, &output);
    midge_shape box = output.shape;
    for (int32_t axis = 0; axis < box.rank; axis++) {
        box.dims[axis] = pad->before[axis];
        MIDGE_TRY(midge_emit_copy(node, input.type, &box, &padding, &rest));
        rest = midge_view_skip(rest, axis, pad->before[axis]);
        const midge_view after = midge_view_skip(rest, axis, input.shape.dims[axis]);
        box.dims[axis] = pad->after[axis];
        MIDGE_TRY(midge_emit_copy(node, input.type, &box, &padding, &after));
        box.dims[axis] = input.shape.dims[axis];
    }
    MIDGE_TRY(midge_emit_copy(node, input.type, &box, &from, &rest));
    midge_substitute_steps(node, before);
    return MIDGE_OK;
}
