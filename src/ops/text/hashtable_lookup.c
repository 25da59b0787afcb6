// HASHTABLE_LOOKUP, which despite its name searches a sorted list of keys.

#include "ops/quantized.h"
#include "steps/text/hashing.h"

enum { QUERIES, KEYS, ROWS };

static bool has_fixed_keys(const midge_node *node) {
    const midge_tensor keys = midge_node_input(node, KEYS);
    return keys.data && midge_node_is_constant(node, &keys);
}

static midge_status prepare_row_lookup(midge_node *node) {
    const midge_tensor queries = midge_node_input(node, QUERIES);
    const midge_tensor keys = midge_node_input(node, KEYS), rows = midge_node_input(node, ROWS);
    MIDGE_TRY(midge_expect_type(node, &queries, MIDGE_INT32));
    MIDGE_TRY(midge_expect_type(node, &keys, MIDGE_INT32));
    MIDGE_TRY(midge_expect_rank(node, &queries, 1));
    MIDGE_TRY(midge_expect_rank(node, &keys, 1));
    if (rows.shape.rank == 0 || rows.shape.dims[0] != keys.shape.dims[0])
        return midge_invalid_tensor(node, &rows, "has shape %p, expected a row for each of %d keys",
                                    midge_as_text(&rows.shape), (int)keys.shape.dims[0]);
    if (!midge_type_in(rows.type, MIDGE_SET_Q8))
        MIDGE_TRY(midge_expect_no_zero_points(node, &rows));
    if (has_fixed_keys(node))
        MIDGE_TRY(midge_check_keys(keys.data, (uint32_t)keys.shape.dims[0], node->error));
    midge_shape shape = rows.shape;
    shape.dims[0] = queries.shape.dims[0];
    MIDGE_TRY(midge_node_set_output(node, 0, rows.type, &shape));
    return midge_node_set_output(node, 1, MIDGE_UINT8, &queries.shape);
}

static midge_status lower_rows(midge_node *node) {
    const midge_tensor output = midge_node_output(node, 0);
    const uint32_t query_count = (uint32_t)output.shape.dims[0];
    const midge_find_rows_params params = {
        query_count, (uint32_t)midge_node_input_shape(node, KEYS).dims[0],
        (uint32_t)output.bytes / query_count, (uint8_t)midge_node_input(node, ROWS).zero_point,
        !has_fixed_keys(node)};
    return midge_emit_plain(node, &midge_step_find_rows, &params, sizeof params);
}

static int32_t row_for(const midge_tensor *inputs, size_t query) {
    return midge_find_key(inputs[KEYS].data, (uint32_t)inputs[KEYS].shape.dims[0],
                          midge_integer_at(&inputs[QUERIES], (int32_t)query));
}

static midge_string string_for(const void *argument, size_t query) {
    const midge_tensor *inputs = argument;
    const int32_t row = row_for(inputs, query);
    return row < 0 ? (midge_string){0} : midge_string_at(&inputs[ROWS], (size_t)row);
}

static midge_status prepare_string_lookup(midge_node *node) {
    MIDGE_TRY(prepare_row_lookup(node));
    midge_tensor inputs[3];
    for (uint32_t i = 0; i < MIDGE_COUNT(inputs); i++) {
        inputs[i] = midge_node_input(node, i);
        MIDGE_TRY(midge_expect_rank(node, &inputs[i], 1));
        MIDGE_TRY(midge_node_read(node, &inputs[i]));
    }
    if (!has_fixed_keys(node))
        MIDGE_TRY(
            midge_check_keys(inputs[KEYS].data, (uint32_t)inputs[KEYS].shape.dims[0], node->error));
    const midge_shape *shape = &inputs[QUERIES].shape;
    void *found;
    MIDGE_TRY(midge_node_give_output(node, 1, MIDGE_UINT8, shape, 0, &found));
    for (size_t i = 0; i < (size_t)shape->dims[0]; i++)
        ((uint8_t *)found)[i] = row_for(inputs, i) >= 0;
    return midge_give_strings(node, 0, shape, string_for, inputs);
}

// Limits of HASHTABLE_LOOKUP: the keys are int32, and any out of ascending order are an error.
// Only 8-bit rows may have a zero point.
static const midge_op_def of_rows = {TFL_OP_HASHTABLE_LOOKUP,
                                     {3, 3, 2},
                                     .data_input = ROWS,
                                     .prepare = prepare_row_lookup,
                                     .copied_inputs = MIDGE_COPIES(ROWS)};
static const midge_op_def of_strings = {
    TFL_OP_HASHTABLE_LOOKUP, {3, 3, 2}, .data_input = ROWS, .prepare = prepare_string_lookup};

const midge_operator midge_op_hashtable_lookup_any = {&of_rows, MIDGE_SET_PLAIN,
                                                      .lower = lower_rows};
const midge_operator midge_op_hashtable_lookup_string = {&of_strings, MIDGE_SET(MIDGE_STRING)};
