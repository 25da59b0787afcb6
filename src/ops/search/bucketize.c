// BUCKETIZE: which of the intervals between ascending boundaries each element falls in.

#include "ops/op.h"
#include "steps/search/search.h"

static midge_status prepare_bucketize(midge_node *node) {
    const midge_vector boundaries = midge_vector_option(node, TFL_BUCKETIZE_OPTIONS_BOUNDARIES);
    for (uint32_t i = 1; i < boundaries.count; i++) {
        if (midge_vector_float(boundaries, i) < midge_vector_float(boundaries, i - 1))
            return midge_invalid(node, "has boundary %u below the one before it", (unsigned)i);
    }
    const midge_shape shape = midge_node_input_shape(node, 0);
    return midge_node_set_output(node, 0, MIDGE_INT32, &shape);
}

static midge_status lower_bucketize(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_vector boundaries = midge_vector_option(node, TFL_BUCKETIZE_OPTIONS_BOUNDARIES);
    const midge_bucket_params params = {
        (int32_t)input.type, (uint32_t)midge_shape_count(&input.shape), boundaries.count};
    midge_operand operands[] = {
        midge_input_operand(node, 0), {MIDGE_REGION_NONE, 0}, midge_output_operand(node, 0)};
    if (boundaries.count)
        operands[1] = midge_constant(node, boundaries.items, boundaries.count * sizeof(float));
    return midge_emit(node, &midge_step_find_buckets, &params, sizeof params, operands);
}

static const midge_op_def bucketize = {TFL_OP_BUCKETIZE, {1, 1, 1}, .prepare = prepare_bucketize};

const midge_operator midge_op_bucketize = {&bucketize,
                                           MIDGE_SET_F32 | MIDGE_SET(MIDGE_FLOAT64) |
                                               MIDGE_SET(MIDGE_INT32) | MIDGE_SET(MIDGE_INT64),
                                           .lower = lower_bucketize};
