// SPACE_TO_BATCH_ND pads the spatial axes and cuts them into blocks. Each position within a block
// then becomes a separate set of batches. BATCH_TO_SPACE_ND is its inverse, and crops instead of
// padding.

#include "ops/movement/axes.h"
#include "ops/movement/background.h"
#include "ops/movement/view.h"

enum { BLOCKED_DATA, BLOCK_SHAPE, MARGINS };

// The copy needs two axes per spatial axis, one for the batch, and one for all the remaining axes.
enum { MAX_SPATIAL_RANK = (MIDGE_MAX_RANK - 2) / 2 };

typedef struct {
    int32_t rank;
    int32_t blocks[MAX_SPATIAL_RANK];
    int32_t margins[2 * MAX_SPATIAL_RANK]; // The padding or crop before and after each axis.
} space_to_batch_options;

static bool is_to_batch(const midge_node *node) {
    return node->def->code == TFL_OP_SPACE_TO_BATCH_ND;
}

static midge_status read_grid(midge_node *node, const midge_tensor *input,
                              space_to_batch_options *grid) {
    const midge_tensor blocks = midge_node_input(node, BLOCK_SHAPE);
    const midge_tensor margins = midge_node_input(node, MARGINS);
    MIDGE_TRY(midge_expect_rank(node, &blocks, 1));
    grid->rank = blocks.shape.dims[0];
    if (grid->rank >= input->shape.rank)
        return midge_invalid_tensor(node, input, "has shape %p, expected a batch and %d more axes",
                                    midge_as_text(&input->shape), (int)grid->rank);
    if (grid->rank > MAX_SPATIAL_RANK)
        return midge_unsupported(node, "has blocks of rank %d, and the limit is %d",
                                 (int)grid->rank, MAX_SPATIAL_RANK);
    if (margins.shape.rank != 1) // TFLite Micro also takes the pairs as one flat list.
        MIDGE_TRY(midge_expect_shape(node, &margins, &(midge_shape){2, {grid->rank, 2}}));
    MIDGE_TRY(midge_read_list_from(node, BLOCK_SHAPE, grid->rank, 1, grid->blocks));
    return midge_read_list_from(node, MARGINS, 2 * grid->rank, 0, grid->margins);
}

// Applies the blocks of one axis to the shape. Returns false if they don't fit.
static bool regroup(const midge_node *node, int32_t axis, midge_shape *shape) {
    const space_to_batch_options *grid = node->options;
    const int64_t block = grid->blocks[axis];
    const int64_t margins = (int64_t)grid->margins[2 * axis] + grid->margins[2 * axis + 1];
    const int64_t batches = shape->dims[0];
    const int64_t extent = shape->dims[1 + axis];
    if (is_to_batch(node)) {
        shape->dims[0] = midge_saturate(batches * block);
        shape->dims[1 + axis] = midge_saturate((extent + margins) / block);
        return (extent + margins) % block == 0;
    }
    shape->dims[0] = (int32_t)(batches / block);
    shape->dims[1 + axis] = midge_saturate(extent * block - margins);
    return batches % block == 0;
}

static midge_status prepare_space_to_batch(midge_node *node) {
    const midge_tensor input = midge_node_input(node, BLOCKED_DATA);
    space_to_batch_options *grid = node->options;
    MIDGE_TRY(read_grid(node, &input, grid));
    MIDGE_TRY(midge_expect_real_zero(node));

    midge_shape shape = input.shape;
    for (int32_t axis = 0; axis < grid->rank; axis++) {
        if (!regroup(node, axis, &shape))
            return midge_invalid_tensor(
                node, &input, "has shape %p, which blocks of %d along axis %d do not divide",
                midge_as_text(&input.shape), (int)grid->blocks[axis], (int)axis + 1);
    }
    return midge_node_set_output(node, 0, input.type, &shape);
}

// The margins split each axis into three parts: a partial block after the first margin, whole
// blocks, and a partial block before the second margin. One part from each axis makes a box, which
// is one copy.
enum { PARTS = 3 };

typedef struct {
    int32_t start; // Counted from the start of the first margin.
    int32_t length;
} block_part;

static block_part part_of(int32_t index, int32_t margin, int32_t extent, int32_t block) {
    const int32_t end = margin + extent;
    const int32_t first_whole =
        MIDGE_MIN((int32_t)midge_round_up((size_t)margin, (size_t)block), end);
    const int32_t cuts[] = {margin, first_whole, MIDGE_MAX(end - end % block, first_whole), end};
    return (block_part){cuts[index], cuts[index + 1] - cuts[index]};
}

// Copies one box. Each base-3 digit of `parts` chooses the part of one axis.
static MIDGE_OWN_FRAME void find_box(midge_node *node, int32_t parts, midge_shape *found,
                                     midge_view *from, midge_view *to) {
    const midge_tensor ends[] = {midge_node_input(node, BLOCKED_DATA), midge_node_output(node, 0)};
    const midge_tensor *spatial = &ends[!is_to_batch(node)], *batched = &ends[is_to_batch(node)];
    const space_to_batch_options *grid = node->options;
    const midge_view all_spatial = midge_view_of(node, spatial);
    const midge_view all_batched = midge_view_of(node, batched);
    midge_view space = all_spatial, batch = all_batched;

    midge_shape box = {2 * grid->rank + 2, {spatial->shape.dims[0]}};
    box.dims[box.rank - 1] =
        midge_shape_product(&spatial->shape, 1 + grid->rank, spatial->shape.rank);
    space.strides[box.rank - 1] = batch.strides[box.rank - 1] =
        midge_units_per_element(spatial->type);

    int32_t place_stride = spatial->shape.dims[0] * all_batched.strides[0];
    for (int32_t axis = grid->rank - 1; axis >= 0; axis--, parts /= PARTS) {
        const int32_t block = grid->blocks[axis], margin = grid->margins[2 * axis];
        const block_part chosen =
            part_of(parts % PARTS, margin, spatial->shape.dims[1 + axis], block);
        if (chosen.length == 0) {
            *found = (midge_shape){.rank = 1};
            return;
        }
        const int32_t across = 1 + 2 * axis, within = across + 1;
        box.dims[within] = MIDGE_MIN(chosen.length, block);
        box.dims[across] = chosen.length / box.dims[within];

        space.strides[within] = all_spatial.strides[1 + axis];
        space.strides[across] = all_spatial.strides[1 + axis] * block;
        midge_view_advance(&space, within, chosen.start - margin);
        batch.strides[within] = place_stride;
        batch.strides[across] = all_batched.strides[1 + axis];
        midge_view_advance(&batch, within, chosen.start % block);
        midge_view_advance(&batch, across, chosen.start / block);
        place_stride *= block;
    }
    *found = box;
    *from = is_to_batch(node) ? space : batch;
    *to = is_to_batch(node) ? batch : space;
}

static midge_status lower_space_to_batch(midge_node *node) {
    if (midge_node_output_bytes(node, 0) > midge_node_input_bytes(node, BLOCKED_DATA))
        MIDGE_TRY(midge_fill_with_real_zero(node));
    int32_t boxes = 1;
    for (int32_t axis = 0; axis < ((const space_to_batch_options *)node->options)->rank; axis++)
        boxes *= PARTS;
    for (int32_t parts = 0; parts < boxes; parts++) {
        midge_shape box;
        midge_view from, to;
        find_box(node, parts, &box, &from, &to);
        MIDGE_TRY(midge_emit_copy(node, midge_node_output_type(node, 0), &box, &from, &to));
    }
    return MIDGE_OK;
}

// Limits of SPACE_TO_BATCH_ND, BATCH_TO_SPACE_ND: Blocks have at most 3 axes.
static const midge_op_def to_batch = {TFL_OP_SPACE_TO_BATCH_ND,
                                      {3, 3, 1},
                                      .options_size = sizeof(space_to_batch_options),
                                      .prepare = prepare_space_to_batch,
                                      .copied_inputs = MIDGE_COPIES(0)};
static const midge_op_def batch_to_space = {TFL_OP_BATCH_TO_SPACE_ND,
                                            {3, 3, 1},
                                            .options_size = sizeof(space_to_batch_options),
                                            .prepare = prepare_space_to_batch,
                                            .copied_inputs = MIDGE_COPIES(0)};

const midge_operator midge_op_space_to_batch_nd = {&to_batch, MIDGE_SET_PLAIN,
                                                   .lower = lower_space_to_batch};
const midge_operator midge_op_batch_to_space_nd = {&batch_to_space, MIDGE_SET_PLAIN,
                                                   .lower = lower_space_to_batch};
