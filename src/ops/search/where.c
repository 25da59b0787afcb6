// WHERE: the coordinates of each element whose real value is not zero, in row-major order.

#include <string.h>

#include "numeric/real.h"
#include "ops/op.h"

static inline bool are_plain_bools(const midge_tensor input) {
    return input.type == MIDGE_BOOL && !input.zero_point;
}

static inline bool is_true(const midge_tensor input, int32_t index) {
    if (are_plain_bools(input))
        return ((const uint8_t *)input.data)[index];
    return input.type == MIDGE_FLOAT32
               ? midge_load_real(input.type, input.data, (size_t)index) != 0.0
               : midge_load_integer(input.type, input.data, (size_t)index) != input.zero_point;
}

// How far to go on from place `i` of a row: by 8 over booleans that are all false, as most usually
// are, and otherwise by 1.
static inline int32_t places_to_skip(const midge_tensor input, int32_t row, int32_t i,
                                     int32_t length) {
    uint64_t eight = 1;
    if (are_plain_bools(input) && i % 8 == 0 && length - i >= 8)
        memcpy(&eight, (const uint8_t *)input.data + row + i, sizeof eight);
    return eight ? 1 : 8;
}

static midge_status prepare_where(midge_node *node) {
    midge_tensor input = midge_node_input(node, 0);
    MIDGE_TRY(midge_node_read(node, &input));
    const int32_t count = midge_shape_count(&input.shape);
    int32_t found = 0;
    if (are_plain_bools(input)) { // This loop can become vector code.
        for (int32_t i = 0; i < count; i++)
            found += ((const uint8_t *)input.data)[i] != 0;
    } else {
        for (int32_t i = 0; i < count; i++)
            found += is_true(input, i);
    }
    const midge_shape shape = {2, {found, input.shape.rank}};

    void *data;
    MIDGE_TRY(midge_node_give_output(node, 0, MIDGE_INT64, &shape, 0, &data));
    int64_t *coordinates = data;
    const int32_t rank = input.shape.rank, length = rank ? input.shape.dims[rank - 1] : 1;
    int32_t place[MIDGE_MAX_RANK] = {0};
    for (int32_t row = 0; rank && row < count; row += length) {
        for (int32_t i = 0; i < length; i += places_to_skip(input, row, i, length)) {
            if (!is_true(input, row + i))
                continue;
            for (int32_t axis = 0; axis < rank - 1; axis++)
                *coordinates++ = place[axis];
            *coordinates++ = i;
        }
        for (int32_t axis = rank - 2; axis >= 0 && ++place[axis] == input.shape.dims[axis]; axis--)
            place[axis] = 0;
    }
    return MIDGE_OK;
}

// Limits of WHERE: the data decides the output's shape, so it must be constant unless the
// interpreter is on the heap.
static const midge_op_def where = {TFL_OP_WHERE, {1, 1, 1}, .prepare = prepare_where};

const midge_operator midge_op_where = {&where, MIDGE_SET(MIDGE_BOOL) | MIDGE_SET_F32 |
                                                   MIDGE_SET_SIGNED | MIDGE_SET_UNSIGNED};
