// PAD, PADV2 and MIRROR_PAD. The second input is [rank, 2]: how much goes before and after each
// axis.

#include "ops/movement/pad.h"

#include "ops/movement/axes.h"
#include "ops/movement/background.h"
#include "ops/movement/view.h"

typedef midge_pad_options pad_options;

static midge_status prepare_shape(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    midge_tensor paddings = midge_node_input(node, 1);
    MIDGE_TRY(midge_expect_shape(node, &paddings, &(midge_shape){2, {input.shape.rank, 2}}));
    MIDGE_TRY(paddings.type == MIDGE_BOOL ? midge_node_read(node, &paddings)
                                          : midge_read_integers(node, &paddings));

    pad_options *pad = node->options;
    midge_shape shape = input.shape;
    for (int32_t axis = 0; axis < shape.rank; axis++) {
        pad->before[axis] = midge_integer_at(&paddings, 2 * axis);
        pad->after[axis] = midge_integer_at(&paddings, 2 * axis + 1);
        if (pad->before[axis] < 0 || pad->after[axis] < 0)
            return midge_invalid_tensor(node, &paddings, "has a negative padding for axis %d",
                                        (int)axis);
        shape.dims[axis] =
            midge_saturate((int64_t)pad->before[axis] + shape.dims[axis] + pad->after[axis]);
    }
    return midge_node_set_output(node, 0, input.type, &shape);
}

// The part of the output that the input goes to.
static midge_view interior(midge_node *node, const midge_tensor *output) {
    midge_view view = midge_view_of(node, output);
    for (int32_t axis = 0; axis < output->shape.rank; axis++)
        midge_view_advance(&view, axis, ((const pad_options *)node->options)->before[axis]);
    return view;
}

static midge_status copy_input(midge_node *node, const midge_view *to) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_view from = midge_view_of(node, &input);
    return midge_emit_copy(node, input.type, &input.shape, &from, to);
}

// PAD and PADV2 -----------------------------------------------------------------------------------

// The padding is the third input if there is one, and otherwise a real zero.
static midge_status prepare_pad(midge_node *node) {
    MIDGE_TRY(prepare_shape(node));
    return midge_node_input_type(node, 2) == MIDGE_TYPE_NONE ? midge_expect_real_zero(node)
                                                             : midge_expect_element(node, 2);
}

static midge_status lower_pad(midge_node *node) {
    const midge_tensor output = midge_node_output(node, 0);
    const midge_view inside = interior(node, &output);
    MIDGE_TRY(midge_node_input_type(node, 2) == MIDGE_TYPE_NONE ? midge_fill_with_real_zero(node)
                                                                : midge_fill_with_input(node, 2));
    return copy_input(node, &inside);
}

// MIRROR_PAD --------------------------------------------------------------------------------------

// How many edge elements the mirror skips: 1 for REFLECT, and 0 for SYMMETRIC.
static int32_t mirror_gap(const midge_node *node) {
    return midge_option(node, TFL_MIRROR_PAD_OPTIONS_MODE) == TFL_MIRROR_PAD_MODE_REFLECT;
}

static midge_status prepare_mirror(midge_node *node) {
    const int32_t mode = midge_option(node, TFL_MIRROR_PAD_OPTIONS_MODE);
    if (mode != TFL_MIRROR_PAD_MODE_REFLECT && mode != TFL_MIRROR_PAD_MODE_SYMMETRIC)
        return midge_invalid(node, "has the mode %d, expected REFLECT or SYMMETRIC", (int)mode);
    MIDGE_TRY(prepare_shape(node));

    const midge_tensor input = midge_node_input(node, 0);
    const pad_options *pad = node->options;
    for (int32_t axis = 0; axis < input.shape.rank; axis++) {
        const int32_t wanted = MIDGE_MAX(pad->before[axis], pad->after[axis]);
        const int32_t most = MIDGE_MAX(input.shape.dims[axis] - mirror_gap(node), 0);
        if (wanted > most)
            return midge_invalid_tensor(
                node, &input, "has shape %p, so axis %d can mirror %d elements, not %d",
                midge_as_text(&input.shape), (int)axis, (int)most, (int)wanted);
    }
    return MIDGE_OK;
}

// Copies `count` elements along an axis in reverse: reading down from `from`, writing up from `to`.
static midge_status reflect(midge_node *node, const midge_view *filled, midge_shape box,
                            int32_t axis, int32_t from, int32_t to, int32_t count) {
    midge_view source = midge_view_skip(*filled, axis, from);
    const midge_view destination = midge_view_skip(*filled, axis, to);
    source.strides[axis] = -source.strides[axis];
    box.dims[axis] = count;
    return midge_emit_copy(node, midge_node_output_type(node, 0), &box, &source, &destination);
}

// The filled box starts as the input, and grows along one axis at a time.
static midge_status lower_mirror(midge_node *node) {
    const midge_tensor output = midge_node_output(node, 0);
    const pad_options *pad = node->options;
    const int32_t gap = mirror_gap(node);
    midge_shape box = midge_node_input_shape(node, 0);
    midge_view filled = interior(node, &output);
    MIDGE_TRY(copy_input(node, &filled));

    for (int32_t axis = box.rank - 1; axis >= 0; axis--) {
        const int32_t before = pad->before[axis];
        const int32_t extent = box.dims[axis];
        MIDGE_TRY(reflect(node, &filled, box, axis, before - 1 + gap, -before, before));
        MIDGE_TRY(reflect(node, &filled, box, axis, extent - 1 - gap, extent, pad->after[axis]));
        midge_view_advance(&filled, axis, -before);
        box.dims[axis] = output.shape.dims[axis];
    }
    return MIDGE_OK;
}

const midge_op_def midge_pad_def = {TFL_OP_PAD,
                                    {2, 3, 1},
                                    .options_size = sizeof(pad_options),
                                    .prepare = prepare_pad,
                                    .copied_inputs = MIDGE_COPIES(0) | MIDGE_COPIES(2)};
static const midge_op_def padv2_def = {TFL_OP_PADV2,
                                       {2, 3, 1},
                                       .options_size = sizeof(pad_options),
                                       .prepare = prepare_pad,
                                       .copied_inputs = MIDGE_COPIES(0) | MIDGE_COPIES(2)};
static const midge_op_def mirror_def = {TFL_OP_MIRROR_PAD,
                                        {2, 2, 1},
                                        .options_size = sizeof(pad_options),
                                        .prepare = prepare_mirror,
                                        .copied_inputs = MIDGE_COPIES(0)};

const midge_operator midge_op_pad = {&midge_pad_def, MIDGE_SET_PLAIN, .lower = lower_pad};
const midge_operator midge_op_padv2 = {&padv2_def, MIDGE_SET_PLAIN, .lower = lower_pad};
const midge_operator midge_op_mirror_pad = {&mirror_def, MIDGE_SET_PLAIN, .lower = lower_mirror};

bool midge_fuse_pad(const midge_node *pad, midge_window *window) {
    const midge_pad_options *amounts = pad->options;
    const midge_tensor input = midge_node_input(pad, 0);
    if (!input.bytes || midge_node_input_type(pad, 2) != MIDGE_TYPE_NONE || amounts->before[0] ||
        amounts->after[0] || amounts->before[3] || amounts->after[3])
        return false;
    // A hybrid 1x1 convolution treats each pixel as an image, so its window does not match the PAD.
    const midge_shape padded = midge_node_output_shape(pad, 0);
    if (window->y.input != padded.dims[1] || window->x.input != padded.dims[2])
        return false;
    window->y.input = input.shape.dims[1];
    window->x.input = input.shape.dims[2];
    window->y.padding += amounts->before[1];
    window->x.padding += amounts->before[2];
    return true;
}
