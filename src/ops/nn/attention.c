// odml.scaled_dot_product_attention as a custom operator. The composite of that name carries its
// own decomposition.

#include "steps/nn/attention.h"

#include <math.h>

#include "ops/custom.h"

enum { QUERY, KEY, VALUE, MASK };

static midge_status read_shapes(midge_node *node, midge_attention_params *params) {
    const midge_tensor query = midge_node_input(node, QUERY), key = midge_node_input(node, KEY);
    const midge_tensor value = midge_node_input(node, VALUE);
    MIDGE_TRY(midge_expect_rank(node, &query, 4));
    MIDGE_TRY(midge_expect_rank(node, &key, 4));
    MIDGE_TRY(midge_expect_type(node, &key, MIDGE_FLOAT32));
    MIDGE_TRY(midge_expect_type(node, &value, MIDGE_FLOAT32));
    MIDGE_TRY(midge_expect_shape(node, &value, &key.shape));

    const int32_t key_batches = key.shape.dims[0];
    *params = (midge_attention_params){
        .batches = query.shape.dims[0],
        .queries = query.shape.dims[1],
        .keys = key.shape.dims[1],
        .heads = query.shape.dims[2],
        .key_heads = key.shape.dims[2],
        .depth = query.shape.dims[3],
        .key_batch_stride = key_batches == 1 ? 0 : midge_shape_product(&key.shape, 1, 4),
    };
    if ((key_batches != 1 && key_batches != params->batches) || params->key_heads == 0 ||
        params->heads % params->key_heads != 0 || key.shape.dims[3] != params->depth)
        return midge_invalid_tensor(node, &key, "has shape %s, which does not suit the query's %s",
                                    midge_shape_text(&key.shape).text,
                                    midge_shape_text(&query.shape).text);
    return MIDGE_OK;
}

static midge_status read_mask(midge_node *node, midge_attention_params *params) {
    const midge_tensor mask = midge_node_input(node, MASK);
    if (!mask.type)
        return MIDGE_OK;
    MIDGE_TRY(midge_expect_type(node, &mask, MIDGE_FLOAT32));
    const midge_shape scores = {4, {params->batches, params->heads, params->queries, params->keys}};
    midge_shape both;
    if (!midge_shape_broadcast(&mask.shape, &scores, &both) || !midge_shape_equal(&both, &scores))
        return midge_invalid_tensor(node, &mask, "has shape %s, which does not broadcast to %s",
                                    midge_shape_text(&mask.shape).text,
                                    midge_shape_text(&scores).text);
    for (int32_t axis = 0, stride = 1; axis < scores.rank; axis++) {
        const int32_t extent = midge_shape_from_end(&mask.shape, axis);
        params->mask_strides[scores.rank - 1 - axis] = extent == 1 ? 0 : stride;
        stride *= extent;
    }
    return MIDGE_OK;
}

static midge_status prepare_attention(midge_node *node) {
    midge_attention_params *params = node->options;
    MIDGE_TRY(read_shapes(node, params));
    MIDGE_TRY(read_mask(node, params));
    // For both options, zero is the same as leaving it out.
    const float scale = midge_custom_float_or(node, "scale", 0);
    const float cap = midge_custom_float_or(node, "logit_cap", 0);
    if (!(cap >= 0))
        return midge_invalid(node, "has a logit_cap that is negative or NaN");
    params->scale = scale != 0 ? scale : 1 / sqrtf((float)MIDGE_MAX(params->depth, 1));
    params->cap = isinf(cap) ? 0 : cap;
    return midge_output_like_input(node);
}

static midge_status lower_attention(midge_node *node) {
    const midge_attention_params *params = node->options;
    const midge_operand operands[] = {
        midge_input_operand(node, QUERY), midge_input_operand(node, KEY),
        midge_input_operand(node, VALUE), midge_input_operand(node, MASK),
        midge_output_operand(node, 0),    midge_scratch(node, (size_t)params->keys * sizeof(float)),
    };
    return midge_emit(node, &midge_step_attention, params, sizeof *params, operands);
}

static const midge_op_def attention = {TFL_OP_CUSTOM,
                                       {3, 4, 1},
                                       .is_costly = true,
                                       .options_size = sizeof(midge_attention_params),
                                       .custom_name = "odml.scaled_dot_product_attention",
                                       .prepare = prepare_attention};

const midge_operator midge_op_odml_scaled_dot_product_attention = {&attention, MIDGE_SET_F32,
                                                                   .lower = lower_attention};
