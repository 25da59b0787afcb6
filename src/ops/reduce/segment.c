// SEGMENT_SUM and the UNSORTED_SEGMENT_ operators. The segment ids have the shape of the data's
// leading axes. Each id names the output row into which its slice of the data is combined.

#include <string.h>

#include "ops/movement/axes.h"
#include "ops/reduce/function.h"
#include "steps/reduce/accumulate.h"

enum { SEGMENT_DATA, SEGMENT_IDS, SEGMENT_COUNT };

static midge_status set_segment_output(midge_node *node, int32_t segments) {
    const midge_tensor data = midge_node_input(node, SEGMENT_DATA);
    const midge_tensor ids = midge_node_input(node, SEGMENT_IDS);
    const int32_t leading = ids.shape.rank;
    MIDGE_TRY(midge_expect_type(node, &ids, MIDGE_INT32));
    if (leading > data.shape.rank ||
        memcmp(ids.shape.dims, data.shape.dims, (size_t)leading * sizeof(int32_t)) != 0)
        return midge_invalid_tensor(node, &ids, "has shape %p, expected the start of %p",
                                    midge_as_text(&ids.shape), midge_as_text(&data.shape));

    midge_shape shape = {1, {segments}};
    midge_shape_append_axes(&shape, &data.shape, leading, data.shape.rank);
    return midge_node_set_output(node, 0, data.type, &shape);
}

static midge_status prepare_unsorted(midge_node *node) {
    int32_t segments;
    MIDGE_TRY(midge_read_list(node, SEGMENT_COUNT, 1, &segments));
    return set_segment_output(node, segments);
}

static midge_status prepare_sorted(midge_node *node) {
    midge_tensor ids = midge_node_input(node, SEGMENT_IDS);
    MIDGE_TRY(midge_expect_rank(node, &ids, 1));
    MIDGE_TRY(midge_read_integers(node, &ids));
    int32_t last = 0;
    for (int32_t i = 0; i < ids.shape.dims[0]; i++) {
        const int32_t id = midge_integer_at(&ids, i);
        if (id < last)
            return midge_invalid_tensor(node, &ids, "has %d at index %d, expected at least %d",
                                        (int)id, (int)i, (int)last);
        last = id;
    }
    return set_segment_output(node, ids.shape.dims[0] ? midge_saturate((int64_t)last + 1) : 0);
}

static midge_status lower_segment(midge_node *node) {
    const midge_shape ids = midge_node_input_shape(node, SEGMENT_IDS);
    const midge_tensor output = midge_node_output(node, 0);
    const midge_segment_params params = {
        .function = (int32_t)midge_function_of(node),
        .type = (int32_t)output.type,
        .rows = midge_shape_count(&ids),
        .segments = output.shape.dims[0],
        .row_length = midge_shape_product(&output.shape, 1, output.shape.rank),
    };
    const midge_operand operands[] = {midge_input_operand(node, SEGMENT_DATA),
                                      midge_input_operand(node, SEGMENT_IDS),
                                      midge_output_operand(node, 0)};
    return midge_emit(node, &midge_step_fold_segments, &params, sizeof params, operands);
}

// Limits of SEGMENT_SUM: the segment ids decide the output's shape, so they must be constant unless
// the interpreter is on the heap.
static const midge_op_def sorted_sum = {TFL_OP_SEGMENT_SUM, {2, 2, 1}, .prepare = prepare_sorted};
static const midge_op_def segment_sum = {
    TFL_OP_UNSORTED_SEGMENT_SUM, {3, 3, 1}, .prepare = prepare_unsorted};
static const midge_op_def segment_product = {
    TFL_OP_UNSORTED_SEGMENT_PROD, {3, 3, 1}, .prepare = prepare_unsorted};
static const midge_op_def segment_max = {
    TFL_OP_UNSORTED_SEGMENT_MAX, {3, 3, 1}, .prepare = prepare_unsorted};
static const midge_op_def segment_min = {
    TFL_OP_UNSORTED_SEGMENT_MIN, {3, 3, 1}, .prepare = prepare_unsorted};

enum { SEGMENT_TYPES = MIDGE_SET_F32 | MIDGE_SET(MIDGE_INT32) };

const midge_operator midge_op_segment_sum = {&sorted_sum, SEGMENT_TYPES, .lower = lower_segment};
const midge_operator midge_op_unsorted_segment_sum = {&segment_sum, SEGMENT_TYPES,
                                                      .lower = lower_segment};
const midge_operator midge_op_unsorted_segment_prod = {&segment_product, SEGMENT_TYPES,
                                                       .lower = lower_segment};
const midge_operator midge_op_unsorted_segment_max = {&segment_max, SEGMENT_TYPES,
                                                      .lower = lower_segment};
const midge_operator midge_op_unsorted_segment_min = {&segment_min, SEGMENT_TYPES,
                                                      .lower = lower_segment};
