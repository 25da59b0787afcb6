// Replaces SPACE_TO_BATCH_ND, a convolution and BATCH_TO_SPACE_ND, which is how TensorFlow writes a
// dilated convolution, with a PAD and one convolution that has the blocks as its dilation.

#include "base/shape.h"
#include "rewrite/match.h"
#include "rewrite/passes.h"

enum { BLOCKS_INPUT = 1, MARGINS_INPUT = 2, SPATIAL_AXES = 2 };

typedef struct {
    int32_t code;
    midge_field padding;
    midge_field strides[SPATIAL_AXES];
    midge_field dilations[SPATIAL_AXES];
} convolution_kind;

static const convolution_kind convolution_kinds[] = {
    {TFL_OP_CONV_2D,
     TFL_CONV2D_OPTIONS_PADDING,
     {TFL_CONV2D_OPTIONS_STRIDE_H, TFL_CONV2D_OPTIONS_STRIDE_W},
     {TFL_CONV2D_OPTIONS_DILATION_H_FACTOR, TFL_CONV2D_OPTIONS_DILATION_W_FACTOR}},
    {TFL_OP_DEPTHWISE_CONV_2D,
     TFL_DEPTHWISE_CONV2D_OPTIONS_PADDING,
     {TFL_DEPTHWISE_CONV2D_OPTIONS_STRIDE_H, TFL_DEPTHWISE_CONV2D_OPTIONS_STRIDE_W},
     {TFL_DEPTHWISE_CONV2D_OPTIONS_DILATION_H_FACTOR,
      TFL_DEPTHWISE_CONV2D_OPTIONS_DILATION_W_FACTOR}},
};

typedef struct {
    int32_t dilations[SPATIAL_AXES];
    int32_t margins[SPATIAL_AXES + 2][2]; // As PAD takes them.
    midge_shape padded;
} dilated_geometry;

static bool has_constant_blocks(const midge_ir_node *node) {
    return node->inputs[BLOCKS_INPUT]->data && node->inputs[MARGINS_INPUT]->data &&
           midge_shape_count(&node->inputs[BLOCKS_INPUT]->shape) == SPATIAL_AXES &&
           midge_ir_same_format(node->inputs[0], node->outputs[0]);
}

static int32_t listed_integer(const midge_ir_node *node, uint32_t position, size_t index) {
    const midge_ir_tensor *list = node->inputs[position];
    return midge_saturate(midge_load_integer(list->type, list->data, index));
}

// What the second node crops need not be padded. Fails if it crops more than the first pads.
static bool read_geometry(const midge_ir_node *to_batch, const midge_ir_node *to_space,
                          dilated_geometry *found) {
    *found = (dilated_geometry){.padded = to_batch->inputs[0]->shape};
    for (size_t axis = 0; axis < SPATIAL_AXES; axis++) {
        found->dilations[axis] = listed_integer(to_batch, BLOCKS_INPUT, axis);
        if (found->dilations[axis] != listed_integer(to_space, BLOCKS_INPUT, axis))
            return false;
        for (size_t end = 0; end < 2; end++) {
            const int32_t margin = listed_integer(to_batch, MARGINS_INPUT, 2 * axis + end) -
                                   listed_integer(to_space, MARGINS_INPUT, 2 * axis + end);
            if (margin < 0)
                return false;
            found->margins[1 + axis][end] = margin;
            found->padded.dims[1 + axis] += margin;
        }
    }
    return true;
}

static bool can_dilate(const midge_ir_node *layer, const convolution_kind *kind) {
    const midge_ir_tensor *weights = layer->inputs[1];
    for (size_t axis = 0; axis < SPATIAL_AXES; axis++) {
        if (midge_ir_option(layer, kind->strides[axis]) != 1 ||
            midge_ir_option(layer, kind->dilations[axis]) != 1)
            return false;
    }
    // A hybrid layer quantises each batch with a scale of its own, so its batches must stay.
    const bool is_float = layer->inputs[0]->type == MIDGE_FLOAT32;
    if (is_float && weights->type != MIDGE_FLOAT32)
        return false;
    // These run faster as they are, by Winograd's method, which takes no dilation.
    if (is_float && kind->code == TFL_OP_CONV_2D && weights->shape.dims[1] == 3 &&
        weights->shape.dims[2] == 3)
        return false;
    return midge_ir_option(layer, kind->padding) == TFL_PADDING_VALID;
}

static midge_ir_tensor *add_padding(midge_ir *ir, midge_ir_tensor *x,
                                    const dilated_geometry *found) {
    if (midge_shape_equal(&x->shape, &found->padded))
        return x;
    midge_ir_tensor *margins =
        midge_ir_literal(ir, MIDGE_INT32, &(midge_shape){2, {SPATIAL_AXES + 2, 2}}, found->margins);
    midge_ir_tensor *padded = midge_ir_tensor_like(ir, x, &found->padded);
    midge_ir_add(ir, TFL_OP_PAD, MIDGE_IR_INPUTS(x, margins), padded);
    return padded;
}

static void dilate_layer(midge_ir *ir, midge_ir_node *to_space, const convolution_kind *kind) {
    midge_match match = midge_match_start(to_space);
    midge_ir_node *layer = midge_match_activated(&match, to_space->inputs[0], kind->code);
    const midge_ir_node *to_batch =
        layer ? midge_match_writer(&match, layer->inputs[0], TFL_OP_SPACE_TO_BATCH_ND) : NULL;
    dilated_geometry found;
    if (!to_batch || layer->inputs[0]->reads != 1 || !can_dilate(layer, kind) ||
        !has_constant_blocks(to_batch) || !has_constant_blocks(to_space) ||
        !midge_shape_count(&to_space->outputs[0]->shape) ||
        !read_geometry(to_batch, to_space, &found) || !midge_match_is_closed(&match))
        return;
    midge_ir_insert_before(ir, layer);
    midge_ir_set_input(ir, layer, 0, add_padding(ir, to_batch->inputs[0], &found));
    midge_ir_set_output(ir, layer, 0, to_space->outputs[0]);
    for (size_t axis = 0; axis < SPATIAL_AXES; axis++)
        midge_ir_set_option(ir, layer,
                            (midge_flat_value){kind->dilations[axis], found.dilations[axis]});
    midge_ir_remove(ir, to_space);
}

void midge_fuse_dilation(midge_ir *ir, midge_ir_node *node) {
    if (!midge_is_replaceable(node, TFL_OP_BATCH_TO_SPACE_ND))
        return;
    for (size_t i = 0; i < MIDGE_COUNT(convolution_kinds) && !node->is_removed; i++)
        dilate_layer(ir, node, &convolution_kinds[i]);
}
