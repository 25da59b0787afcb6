// BATCH_MATMUL: products of the matrices in the last two axes. The axes before them broadcast.

#include <math.h>

#include "ops/elementwise/binary.h"
#include "ops/nn/weighted.h"

static midge_shape batches_of(midge_shape shape) {
    shape.rank -= 2;
    return shape;
}

static MIDGE_OWN_FRAME midge_status read_matmul_shape(midge_node *node, int32_t *channel_axis) {
    const midge_tensor input = midge_weighted_input(node);
    const midge_tensor weights = midge_weighted_weights(node);
    MIDGE_TRY(midge_expect_min_rank(node, &input, 2));
    MIDGE_TRY(midge_expect_min_rank(node, &weights, 2));

    const bool by_column = midge_option(node, TFL_BATCH_MAT_MUL_OPTIONS_ADJ_X);
    const bool by_output = midge_option(node, TFL_BATCH_MAT_MUL_OPTIONS_ADJ_Y);
    const midge_fully_connected product = {
        .rows = midge_shape_from_end(&input.shape, !by_column),
        .inputs = midge_shape_from_end(&input.shape, by_column),
        .outputs = midge_shape_from_end(&weights.shape, by_output),
    };
    const midge_shape operands[] = {batches_of(input.shape), batches_of(weights.shape)};
    midge_shape batches;
    if (midge_shape_from_end(&weights.shape, !by_output) != product.inputs ||
        !midge_shape_broadcast(&operands[0], &operands[1], &batches))
        return midge_invalid(node, "cannot multiply the shapes %p%s and %p%s",
                             midge_as_text(&input.shape), by_column ? " transposed" : "",
                             midge_as_text(&weights.shape), by_output ? " transposed" : "");

    midge_shape shape = batches;
    shape.dims[shape.rank++] = product.rows;
    shape.dims[shape.rank++] = product.outputs;
    const bool gives_sums =
        input.type == MIDGE_INT8 && midge_node_output_type(node, 0) == MIDGE_INT32;
    MIDGE_TRY(midge_node_set_output(node, 0, gives_sums ? MIDGE_INT32 : input.type, &shape));

    midge_matmul_options *options = node->options;
    options->shape = product;
    options->transposes_input = by_column;
    options->transposes_weights = by_output;
    midge_broadcast_loop(&batches, (const midge_shape *[]){&operands[0], &operands[1]}, 2,
                         &options->batches);
    options->weighted.range = (midge_range){-INFINITY, INFINITY};
    *channel_axis = weights.shape.rank - 1 - by_output;
    return MIDGE_OK;
}

static midge_status prepare_batch_matmul(midge_node *node) {
    int32_t channel_axis;
    MIDGE_TRY(read_matmul_shape(node, &channel_axis));
    return midge_prepare_weighted(node, MIDGE_GEOMETRY_MATMUL, channel_axis);
}

static midge_status lower_batch_matmul_q8(midge_node *node) {
    return midge_weighted_of(node)->scheme == MIDGE_SCHEME_Q8 ? midge_lower_layer_q8(node)
                                                              : midge_lower_layer_integer(node);
}

const midge_op_def midge_batch_matmul_def = {TFL_OP_BATCH_MATMUL,
                                             {2, 2, 1},
                                             .is_costly = true,
                                             .options_size = sizeof(midge_matmul_options),
                                             .prepare = prepare_batch_matmul};

const midge_operator midge_op_batch_matmul_f32 = {&midge_batch_matmul_def, MIDGE_SET_F32,
                                                  MIDGE_SET_F32, .lower = midge_lower_layer_f32};
const midge_operator midge_op_batch_matmul_f16 = {&midge_batch_matmul_def, MIDGE_SET_FLOATS,
                                                  MIDGE_SET_F16, .lower = midge_lower_layer_real};
const midge_operator midge_op_batch_matmul_hybrid = {
    &midge_batch_matmul_def, MIDGE_SET_F32, MIDGE_SET_I8, .lower = midge_lower_layer_hybrid};
const midge_operator midge_op_batch_matmul_q8 = {&midge_batch_matmul_def, MIDGE_SET_I8,
                                                 MIDGE_SET_I8, .lower = lower_batch_matmul_q8};
const midge_operator midge_op_batch_matmul_q16 = {&midge_batch_matmul_def, MIDGE_SET_Q16,
                                                  MIDGE_SET_I8 | MIDGE_SET_Q16,
                                                  .lower = midge_lower_layer_integer};
