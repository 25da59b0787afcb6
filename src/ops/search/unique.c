// UNIQUE outputs a vector's distinct values in order of appearance and, for each element, the index
// of its value in that list.

#include <math.h>
#include <string.h>

#include "numeric/real.h"
#include "ops/op.h"

enum { UNIQUE_VALUES, UNIQUE_INDICES };

// Equal values get the same bits: both zeros do, and so do all NaNs.
static uint64_t comparable_bits(const midge_tensor *input, size_t index) {
    if (input->type != MIDGE_FLOAT32)
        return (uint64_t)midge_load_integer(input->type, input->data, index);
    const float value = midge_load_float(MIDGE_FLOAT32, input->data, index);
    if (isnan(value) || value == 0.0f)
        return value == 0.0f ? 0 : UINT32_MAX;
    return (uint64_t)midge_load_integer(MIDGE_UINT32, input->data, index);
}

// Lists the positions so that equal bits are together and keep their order, by a radix sort on the
// lowest `size` bytes. `lists` has room for two lists, and this returns the one with the result.
static const uint32_t *group_equals(const uint64_t *bits, uint32_t count, size_t size,
                                    uint32_t *lists) {
    uint32_t *from = lists, *to = lists + count;
    uint64_t varying = 0;
    for (uint32_t i = 0; i < count; i++) {
        from[i] = i;
        varying |= bits[i] ^ bits[0];
    }
    for (size_t shift = 0; shift < 8 * size; shift += 4) {
        if (!(varying >> shift & 15))
            continue;
        uint32_t starts[16 + 1] = {0};
        for (uint32_t i = 0; i < count; i++)
            starts[1 + (bits[i] >> shift & 15)]++;
        for (size_t digit = 1; digit < 16; digit++)
            starts[digit] += starts[digit - 1];
        for (uint32_t i = 0; i < count; i++)
            to[starts[bits[from[i]] >> shift & 15]++] = from[i];
        uint32_t *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

// Whether an element of the sorted input differs from the one before it.
static bool starts_run(const uint64_t *bits, const uint32_t *ranking, uint32_t i) {
    return i == 0 || bits[ranking[i - 1]] != bits[ranking[i]];
}

static midge_status prepare_unique(midge_node *node) {
    midge_tensor input = midge_node_input(node, 0);
    MIDGE_TRY(midge_expect_rank(node, &input, 1));
    MIDGE_TRY(midge_node_read(node, &input));

    const uint32_t count = (uint32_t)input.shape.dims[0];
    const size_t size = midge_type_size(input.type);
    midge_memory *memory = node->graph->memory;
    uint64_t *bits = midge_allocate(memory, MIDGE_TEMPORARY, count, sizeof *bits);
    uint32_t *lists = midge_allocate(memory, MIDGE_TEMPORARY, count, 2 * sizeof *lists);
    if (!bits || !lists)
        return MIDGE_ERROR_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        bits[i] = comparable_bits(&input, i);
    const uint32_t *ranking = group_equals(bits, count, size, lists);
    midge_shape shape = {1, {0}};
    for (uint32_t i = 0; i < count; i++)
        shape.dims[0] += starts_run(bits, ranking, i);

    const midge_tensor declared = midge_node_output(node, UNIQUE_INDICES);
    const midge_type index_type = midge_index_type(&declared);
    void *values, *indices;
    MIDGE_TRY(midge_node_give_output(node, UNIQUE_VALUES, input.type, &shape, 0, &values));
    MIDGE_TRY(midge_node_give_output(node, UNIQUE_INDICES, index_type, &input.shape, 0, &indices));

    // The sort is stable, so each run of equal values starts with that value's first appearance.
    // Store that position for now. The second loop replaces it with the index among the distinct
    // values.
    for (uint32_t i = 0, first = 0; i < count; i++) {
        first = starts_run(bits, ranking, i) ? ranking[i] : first;
        midge_store_integer(index_type, indices, ranking[i], first);
    }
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
