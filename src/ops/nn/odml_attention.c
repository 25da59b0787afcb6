// odml.scaled_dot_product_attention as a custom operator. A STABLEHLO_COMPOSITE of that name runs
// its own decomposition instead.

#include <math.h>

#include "ops/custom.h"
#include "ops/nn/attention.h"

enum { BATCH, POSITION, HEAD, DEPTH, RANK }; // The axes of the query, key, value and output.

static midge_status check_odml_shapes(midge_node *node, const midge_tensor *query,
                                      const midge_tensor *key) {
    const midge_tensor value = midge_node_input(node, MIDGE_ATTENTION_VALUE);
    MIDGE_TRY(midge_expect_rank(node, query, RANK));
    MIDGE_TRY(midge_expect_rank(node, key, RANK));
    MIDGE_TRY(midge_expect_type(node, key, MIDGE_FLOAT32));
    MIDGE_TRY(midge_expect_type(node, &value, MIDGE_FLOAT32));
    MIDGE_TRY(midge_expect_shape(node, &value, &key->shape));
    const int32_t *of_query = query->shape.dims, *of_key = key->shape.dims;
    if ((of_key[BATCH] != 1 && of_key[BATCH] != of_query[BATCH]) || of_key[HEAD] == 0 ||
        of_query[HEAD] % of_key[HEAD] != 0 || of_key[DEPTH] != of_query[DEPTH])
        return midge_invalid_tensor(node, key, "has shape %p, which does not suit the query's %p",
                                    midge_as_text(&key->shape), midge_as_text(&query->shape));
    return MIDGE_OK;
}

// Sets `strides` to the mask's strides along the axes of the scores. Without a mask, does nothing.
static midge_status read_mask(midge_node *node, const midge_shape *scores, int32_t *strides) {
    const midge_tensor mask = midge_node_input(node, MIDGE_ATTENTION_MASK);
    if (!mask.type)
        return MIDGE_OK;
    MIDGE_TRY(midge_expect_type(node, &mask, MIDGE_FLOAT32));
    midge_shape both;
    if (!midge_shape_broadcast(&mask.shape, scores, &both) || !midge_shape_equal(&both, scores))
        return midge_invalid_tensor(node, &mask, "has shape %p, which does not broadcast to %p",
                                    midge_as_text(&mask.shape), midge_as_text(scores));
    for (int32_t axis = 0, stride = 1; axis < RANK; axis++) {
        const int32_t extent = midge_shape_from_end(&mask.shape, axis);
        strides[RANK - 1 - axis] = extent == 1 ? 0 : stride;
        stride *= extent;
    }
    return MIDGE_OK;
}

static midge_status read_odml_axes(midge_node *node, midge_attention_params *params) {
    const midge_tensor query = midge_node_input(node, MIDGE_ATTENTION_QUERY);
    const midge_tensor key = midge_node_input(node, MIDGE_ATTENTION_KEY);
    MIDGE_TRY(check_odml_shapes(node, &query, &key));
    const int32_t *extents = query.shape.dims, keys = key.shape.dims[POSITION];
    const int32_t key_heads = key.shape.dims[HEAD], group = extents[HEAD] / key_heads;

    // The strides of the query, the key and the mask. The mask's axes are batch, head, query, key.
    int32_t q[RANK], k[RANK], m[RANK] = {0};
    midge_shape_strides(&query.shape, 1, q);
    midge_shape_strides(&key.shape, 1, k);
    k[BATCH] = key.shape.dims[BATCH] == 1 ? 0 : k[BATCH];
    MIDGE_TRY(read_mask(
        node, &(midge_shape){RANK, {extents[BATCH], extents[HEAD], extents[POSITION], keys}}, m));
    *params = (midge_attention_params){
        .beta = 1,
        .axis_count = MIDGE_FIRST_ROW_AXIS + 4,
        .axes = {
            {keys, {0, k[POSITION], k[POSITION], m[3], 0}},
            {extents[DEPTH], {1, 1, 0, 0, 0}},
            {extents[DEPTH], {0, 0, 1, 0, 1}},
            {group, {q[HEAD], 0, 0, m[1], q[HEAD]}}, // The query heads that share one key head.
            {key_heads, {group * q[HEAD], k[HEAD], k[HEAD], group * m[1], group * q[HEAD]}},
            {extents[POSITION], {q[POSITION], 0, 0, m[2], q[POSITION]}},
            {extents[BATCH], {q[BATCH], k[BATCH], k[BATCH], m[0], q[BATCH]}},
        }};
    return MIDGE_OK;
}

static midge_status prepare_odml_attention(midge_node *node) {
    midge_attention_params *params = node->options;
    MIDGE_TRY(read_odml_axes(node, params));
    // For both options, 0 means that the option is absent.
    const float scale = midge_custom_float_or(node, "scale", 0);
    const float cap = midge_custom_float_or(node, "logit_cap", 0);
    if (!(cap >= 0))
        return midge_invalid(node, "has a logit_cap that is negative or NaN");
    const int32_t depth = params->axes[MIDGE_AXIS_OF_DEPTH].extent;
    params->scale = scale != 0 ? scale : 1 / sqrtf((float)MIDGE_MAX(depth, 1));
    params->cap = isinf(cap) ? 0 : cap;
    return midge_output_like_input(node);
}

const midge_op_def midge_odml_attention_def = {TFL_OP_CUSTOM,
                                               {3, 4, 1},
                                               .is_costly = true,
                                               .options_size = sizeof(midge_attention_params),
                                               .custom_name = "odml.scaled_dot_product_attention",
                                               .prepare = prepare_odml_attention};

const midge_operator midge_op_odml_scaled_dot_product_attention = {
    &midge_odml_attention_def, MIDGE_SET_F32, .lower = midge_lower_attention};
