// UNIQUE outputs a vector's distinct values in order of appearance and, for each element, the index
// of its value in that list.

#include <string.h>

#include "ops/op.h"
#include "steps/search/search.h"

enum { UNIQUE_VALUES, UNIQUE_INDICES };

// Whether an element of the sorted input differs from the one before it.
static bool starts_run(const midge_numbers *numbers, const uint32_t *ranking, uint32_t i) {
    return i == 0 || midge_descending(numbers, ranking[i - 1], ranking[i]) != 0;
}

static midge_status prepare_unique(midge_node *node) {
    midge_tensor input = midge_node_input(node, 0);
    MIDGE_TRY(midge_expect_rank(node, &input, 1));
    MIDGE_TRY(midge_node_read(node, &input));

    const midge_numbers numbers = {input.type, input.data};
    const uint32_t count = (uint32_t)input.shape.dims[0];
    uint32_t *ranking =
        midge_allocate(node->graph->memory, MIDGE_TEMPORARY, count, sizeof *ranking);
    if (!ranking)
        return MIDGE_ERROR_MEMORY;
    midge_argsort(ranking, count, midge_descending, &numbers);
    midge_shape shape = {1, {0}};
    for (uint32_t i = 0; i < count; i++)
        shape.dims[0] += starts_run(&numbers, ranking, i);

    const midge_tensor declared = midge_node_output(node, UNIQUE_INDICES);
    const midge_type index_type = midge_index_type(&declared);
    void *values, *indices;
    MIDGE_TRY(midge_node_give_output(node, UNIQUE_VALUES, input.type, &shape, 0, &values));
    MIDGE_TRY(midge_node_give_output(node, UNIQUE_INDICES, index_type, &input.shape, 0, &indices));

    // The sort is stable, so each run of equal values starts with that value's first appearance.
    // Store that position for now. The second loop replaces it with the index among the distinct
    // values.
    for (uint32_t i = 0, first = 0; i < count; i++) {
        first = starts_run(&numbers, ranking, i) ? ranking[i] : first;
        midge_store_integer(index_type, indices, ranking[i], first);
    }
    const size_t size = midge_type_size(input.type);
    for (size_t i = 0, found = 0; i < count; i++) {
        const size_t first = (size_t)midge_load_integer(index_type, indices, i);
        if (first == i)
            memcpy((uint8_t *)values + found * size, (const uint8_t *)input.data + i * size, size);
        midge_store_integer(index_type, indices, i,
                            first == i ? (int64_t)found++
                                       : midge_load_integer(index_type, indices, first));
    }
    return MIDGE_OK;
}

// Limits of UNIQUE: the data decides the output's shape, so it must be constant unless the
// interpreter is on the heap. All NaNs count as one value.
static const midge_op_def unique = {
    TFL_OP_UNIQUE, {1, 1, 2}, .prepare = prepare_unique, .copied_inputs = MIDGE_COPIES(0)};

const midge_operator midge_op_unique = {&unique, MIDGE_SET_F32 | MIDGE_SET_Q8 | MIDGE_SET_SIGNED};
