// TILE. The second input says how many times each axis repeats.

#include "ops/movement/axes.h"
#include "ops/movement/mover.h"

static midge_status prepare_tile(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    midge_shape shape = input.shape;
    int32_t multiples[MIDGE_MAX_RANK];
    MIDGE_TRY(midge_read_list(node, 1, shape.rank, multiples));
    for (int32_t axis = 0; axis < shape.rank; axis++) {
        if (multiples[axis] < 0)
            return midge_invalid(node, "has a negative multiple for axis %d", (int)axis);
        shape.dims[axis] = midge_saturate((int64_t)shape.dims[axis] * multiples[axis]);
    }
    return midge_node_set_output(node, 0, input.type, &shape);
}

// Repeats the part of the output written so far along `axis`. The later axes must be complete.
static midge_status repeat_along(midge_node *node, const midge_move_operands *ends, int32_t axis) {
    const int32_t *strides = ends->to.strides;
    const int32_t run = ends->input.dims[axis] * strides[axis];
    const int32_t copies = ends->output.dims[axis] / ends->input.dims[axis] - 1;
    if (copies == 0)
        return MIDGE_OK;
    midge_transfer transfer = {8, {0, run}, (uint32_t)run, {1, {{copies, {0, run}}}}};
    while (axis-- > 0)
        midge_loop_wrap(&transfer.loop,
                        (midge_axis){ends->input.dims[axis], {strides[axis], strides[axis]}});
    return midge_emit_transfer(node, &transfer, ends->to.start, ends->to.start);
}

// Tiles one axis at a time. A single copy would need two loop axes per input axis, which could
// exceed MIDGE_MAX_RANK.
static midge_status move_tile(midge_node *node, midge_move_operands *ends) {
    MIDGE_TRY(midge_emit_copy(node, ends->type, &ends->input, &ends->from, &ends->to));
    for (int32_t axis = ends->input.rank - 1; axis >= 0; axis--)
        MIDGE_TRY(repeat_along(node, ends, axis));
    return MIDGE_OK;
}

static midge_status lower_tile(midge_node *node) {
    return midge_move_elements(node, move_tile);
}

static midge_status tile_strings(midge_node *node) {
    MIDGE_TRY(prepare_tile(node));
    return midge_move_strings(node, move_tile);
}

static const midge_op_def tile = {
    TFL_OP_TILE, {2, 2, 1}, .prepare = prepare_tile, .copied_inputs = MIDGE_COPIES(0)};
static const midge_op_def tile_string = {TFL_OP_TILE, {2, 2, 1}, .prepare = tile_strings};

const midge_operator midge_op_tile = {&tile, MIDGE_SET_PLAIN, .lower = lower_tile};
const midge_operator midge_op_tile_string = {&tile_string, .types = MIDGE_SET(MIDGE_STRING)};
