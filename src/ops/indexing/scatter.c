// Operators that fill their output and then write to places that indices name: SCATTER_ND,
// SPARSE_TO_DENSE, ONE_HOT and DYNAMIC_UPDATE_SLICE.

#include "ops/elementwise/quantize.h"
#include "ops/indexing/indexed.h"
#include "ops/movement/axes.h"
#include "ops/movement/background.h"
#include "ops/quantized.h"

// SCATTER_ND --------------------------------------------------------------------------------------

enum { SCATTER_INDICES, SCATTER_UPDATES, SCATTER_SHAPE };

static bool adds_real_values(const midge_node *node) {
    const midge_tensor output = midge_node_output(node, 0);
    return midge_has_zero_point(output.type) && output.scale != 0.0f &&
           midge_node_input_scale(node, SCATTER_UPDATES) != 0.0f;
}

static midge_status prepare_scatter_nd(midge_node *node) {
    const midge_tensor indices = midge_node_input(node, SCATTER_INDICES);
    const midge_tensor updates = midge_node_input(node, SCATTER_UPDATES);
    midge_shape shape, slices;
    MIDGE_TRY(midge_read_extents(node, SCATTER_SHAPE, &shape));
    MIDGE_TRY(midge_node_set_output(node, 0, updates.type, &shape));
    MIDGE_TRY(midge_shape_of_slices(node, &indices, &shape, &slices));
    if (slices.rank > MIDGE_MAX_RANK)
        return midge_expect_rank(node, &updates, slices.rank);
    MIDGE_TRY(midge_expect_shape(node, &updates, &slices));
    const midge_tensor output = midge_node_output(node, 0);
    if (!adds_real_values(node))
        return midge_expect_scale_throughout(node, output.scale);
    MIDGE_TRY(midge_expect_quantized(node, &updates));
    return midge_expect_quantized(node, &output);
}

// Adds the updates into zeros. Both arrays have this type.
static midge_status scatter_sums(midge_node *node, midge_type type, midge_operand terms,
                                 midge_operand sums) {
    const midge_shape indices = midge_node_input_shape(node, SCATTER_INDICES);
    const midge_shape updates = midge_node_input_shape(node, SCATTER_UPDATES);
    const midge_shape output = midge_node_output_shape(node, 0);
    const uint64_t zero = 0;
    const midge_view zeros = {.start = midge_constant(node, &zero, midge_type_size(type))};
    const midge_view from = midge_view_at(terms, type, &updates);
    midge_view to = midge_view_at(sums, type, &output);
    MIDGE_TRY(midge_emit_copy(node, type, &output, &zeros, &to));
    midge_indexing indexing = {&midge_step_scatter_add, .input = SCATTER_INDICES};
    midge_index_by_coordinates(&indexing, &indices, &output, &to);
    return midge_emit_indexed(node, type, &updates, &from, &to, &indexing);
}

static midge_status lower_scatter_nd(midge_node *node) {
    const midge_tensor updates = midge_node_input(node, SCATTER_UPDATES);
    const midge_tensor output = midge_node_output(node, 0);
    if (!adds_real_values(node)) {
        const midge_operand terms = midge_operand_of(node, &updates);
        return scatter_sums(node, output.type, terms, midge_operand_of(node, &output));
    }
    const midge_operand terms = midge_float32_scratch(node, &updates);
    const midge_operand sums = midge_float32_scratch(node, &output);
    MIDGE_TRY(midge_emit_dequantize(node, &updates, terms));
    MIDGE_TRY(scatter_sums(node, MIDGE_FLOAT32, terms, sums));
    return midge_emit_quantize(node, sums);
}

// Limits of SCATTER_ND: An index that is negative or past the end fails the run.
static const midge_op_def scatter_nd = {
    TFL_OP_SCATTER_ND, {3, 3, 1}, .data_input = SCATTER_UPDATES, .prepare = prepare_scatter_nd};

const midge_operator midge_op_scatter_nd = {
    &scatter_nd, MIDGE_SET_F32 | MIDGE_SET_SIGNED | MIDGE_SET_UNSIGNED | MIDGE_SET(MIDGE_BOOL),
    .lower = lower_scatter_nd};

// SPARSE_TO_DENSE ---------------------------------------------------------------------------------

enum { SPARSE_INDICES, SPARSE_SHAPE, SPARSE_VALUES, SPARSE_DEFAULT };

// The shape of the indices as a matrix with one row per point. For a 1-D output, the file may omit
// the last axis.
static midge_shape points_of(const midge_node *node) {
    const midge_shape given = midge_node_input_shape(node, SPARSE_INDICES);
    return given.rank < 2 ? (midge_shape){2, {midge_shape_count(&given), 1}} : given;
}

static midge_status prepare_sparse_to_dense(midge_node *node) {
    const midge_tensor indices = midge_node_input(node, SPARSE_INDICES);
    const midge_tensor values = midge_node_input(node, SPARSE_VALUES);
    const midge_shape points = points_of(node);
    midge_shape shape;
    MIDGE_TRY(midge_expect_indices(node, &indices));
    MIDGE_TRY(midge_read_extents(node, SPARSE_SHAPE, &shape));
    if (points.rank != 2 || points.dims[1] != shape.rank)
        return midge_invalid_tensor(node, &indices, "has shape %p, expected rows of %d coordinates",
                                    midge_as_text(&indices.shape), (int)shape.rank);
    if (values.shape.rank > 0)
        MIDGE_TRY(midge_expect_shape(node, &values, &(midge_shape){1, {points.dims[0]}}));
    MIDGE_TRY(midge_node_set_output(node, 0, values.type, &shape));
    return midge_expect_element(node, SPARSE_DEFAULT);
}

static midge_status lower_sparse_to_dense(midge_node *node) {
    const midge_tensor values = midge_node_input(node, SPARSE_VALUES);
    const midge_tensor output = midge_node_output(node, 0);
    const midge_shape points = points_of(node);
    const midge_view from = midge_view_of(node, &values); // A scalar's strides are 0.
    midge_view to = midge_view_of(node, &output);
    midge_indexing indexing = {&midge_step_scatter, .input = SPARSE_INDICES};
    midge_index_by_coordinates(&indexing, &points, &output.shape, &to);
    MIDGE_TRY(midge_fill_with_input(node, SPARSE_DEFAULT));
    // With a scalar output and a scalar value, every point writes the same thing. There may be very
    // many points, so write only one.
    const bool are_alike = output.shape.rank == 0 && values.shape.rank == 0;
    const midge_shape box = {1, {are_alike ? MIDGE_MIN(points.dims[0], 1) : points.dims[0]}};
    return midge_emit_indexed(node, output.type, &box, &from, &to, &indexing);
}

// Limits of SPARSE_TO_DENSE: An index that is negative or past the end fails the run. Points may
// come in any order, even with validate_indices, and the last of equal ones counts.
static const midge_op_def sparse_to_dense = {TFL_OP_SPARSE_TO_DENSE,
                                             {4, 4, 1},
                                             .data_input = SPARSE_VALUES,
                                             .prepare = prepare_sparse_to_dense,
                                             .copied_inputs = MIDGE_COPIES(SPARSE_VALUES) |
                                                              MIDGE_COPIES(SPARSE_DEFAULT)};

const midge_operator midge_op_sparse_to_dense = {&sparse_to_dense, MIDGE_SET_PLAIN,
                                                 .lower = lower_sparse_to_dense};

// ONE_HOT -----------------------------------------------------------------------------------------

enum { HOT_INDICES, HOT_DEPTH, HOT_ON, HOT_OFF };

static midge_status prepare_one_hot(midge_node *node) {
    const midge_tensor indices = midge_node_input(node, HOT_INDICES);
    int32_t *axis = node->options;
    *axis = midge_option(node, TFL_ONE_HOT_OPTIONS_AXIS);
    int32_t depth;
    midge_shape shape;
    MIDGE_TRY(midge_expect_indices(node, &indices));
    MIDGE_TRY(midge_read_list_from(node, HOT_DEPTH, 1, 0, &depth));
    MIDGE_TRY(midge_insert_axis(node, &indices, axis, depth, &shape));
    MIDGE_TRY(midge_node_set_output(node, 0, midge_node_input_type(node, HOT_ON), &shape));
    MIDGE_TRY(midge_expect_element(node, HOT_ON));
    return midge_expect_element(node, HOT_OFF);
}

// An index that is out of range leaves all its elements at the off value.
static midge_status lower_one_hot(midge_node *node) {
    const midge_shape indices = midge_node_input_shape(node, HOT_INDICES);
    const midge_tensor output = midge_node_output(node, 0);
    const int32_t axis = *(const int32_t *)node->options;
    const midge_view whole = midge_view_of(node, &output);
    const midge_view from = {.start = midge_input_operand(node, HOT_ON)};
    midge_view to = whole;
    midge_view_drop_axis(&to, axis);
    midge_indexing indexing = {&midge_step_scatter, HOT_INDICES, .params.rule_count = 1,
                               .params.rules = {{.extent = output.shape.dims[axis],
                                                 .stride = whole.strides[axis],
                                                 .policy = MIDGE_INDEX_SKIP}}};
    midge_shape_strides(&indices, 1, indexing.strides);
    MIDGE_TRY(midge_fill_with_input(node, HOT_OFF));
    return midge_emit_indexed(node, output.type, &indices, &from, &to, &indexing);
}

static const midge_op_def one_hot = {TFL_OP_ONE_HOT,
                                     {4, 4, 1},
                                     .data_input = HOT_ON,
                                     .options_size = sizeof(int32_t),
                                     .prepare = prepare_one_hot,
                                     .copied_inputs = MIDGE_COPIES(HOT_ON) | MIDGE_COPIES(HOT_OFF)};

const midge_operator midge_op_one_hot = {&one_hot, MIDGE_SET_PLAIN, .lower = lower_one_hot};

// DYNAMIC_UPDATE_SLICE ----------------------------------------------------------------------------

enum { SLICE_DATA, SLICE_UPDATE, SLICE_STARTS };

static midge_status prepare_update_slice(midge_node *node) {
    const midge_tensor data = midge_node_input(node, SLICE_DATA);
    const midge_tensor update = midge_node_input(node, SLICE_UPDATE);
    const midge_tensor starts = midge_node_input(node, SLICE_STARTS);
    MIDGE_TRY(midge_expect_type(node, &update, data.type));
    MIDGE_TRY(midge_expect_rank(node, &update, data.shape.rank));
    MIDGE_TRY(midge_expect_indices(node, &starts));
    MIDGE_TRY(midge_expect_count(node, &starts, data.shape.rank));
    for (int32_t axis = 0; axis < data.shape.rank; axis++) {
        if (update.shape.dims[axis] > data.shape.dims[axis])
            return midge_invalid_tensor(node, &update, "has shape %p, which does not fit in %p",
                                        midge_as_text(&update.shape), midge_as_text(&data.shape));
    }
    return midge_output_like_input(node);
}

// The start indices are clamped so that the update fits inside the data.
static midge_status lower_update_slice(midge_node *node) {
    const midge_tensor update = midge_node_input(node, SLICE_UPDATE);
    const midge_tensor output = midge_node_output(node, 0);
    MIDGE_TRY(midge_fill_with_first_input(node));
    const midge_view from = midge_view_of(node, &update);
    const midge_view to = midge_view_of(node, &output);
    midge_indexing indexing = {&midge_step_scatter, .input = SLICE_STARTS};
    for (int32_t axis = 0; axis < output.shape.rank; axis++) {
        if (update.shape.dims[axis] < output.shape.dims[axis])
            indexing.params.rules[indexing.params.rule_count++] =
                (midge_index_rule){axis, output.shape.dims[axis], to.strides[axis],
                                   update.shape.dims[axis] - 1, MIDGE_INDEX_CLAMP};
    }
    return midge_emit_indexed(node, output.type, &update.shape, &from, &to, &indexing);
}

static const midge_op_def update_slice = {TFL_OP_DYNAMIC_UPDATE_SLICE,
                                          {3, 3, 1},
                                          .prepare = prepare_update_slice,
                                          .copied_inputs = MIDGE_COPIES(SLICE_DATA) |
                                                           MIDGE_COPIES(SLICE_UPDATE)};

const midge_operator midge_op_dynamic_update_slice = {&update_slice, MIDGE_SET_MOVABLE,
                                                      .lower = lower_update_slice};
