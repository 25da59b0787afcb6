// midge.rotary, which the pass `rotary` writes. Its inputs are x and two tables of one shape, of
// cosines and of sines. Their last axis is as long as that of x, or half as long, and their other
// axes broadcast to those of x.

#include "steps/nn/rotary.h"

#include "ops/op.h"

enum { ROTARY_X, ROTARY_COSINES, ROTARY_SINES };

static bool table_fits(const midge_shape *table, const midge_shape *x) {
    const int32_t length = midge_shape_from_end(table, 0), depth = midge_shape_from_end(x, 0);
    bool fits = table->rank <= x->rank && (length == depth || length == depth / 2);
    for (int32_t axis = 1; axis < table->rank; axis++) {
        const int32_t extent = midge_shape_from_end(table, axis);
        fits &= extent == 1 || extent == midge_shape_from_end(x, axis);
    }
    return fits;
}

static midge_status prepare_rotary(midge_node *node) {
    const midge_tensor x = midge_node_input(node, ROTARY_X),
                       cosines = midge_node_input(node, ROTARY_COSINES);
    const midge_tensor sines = midge_node_input(node, ROTARY_SINES);
    MIDGE_TRY(midge_expect_type(node, &cosines, MIDGE_FLOAT32));
    MIDGE_TRY(midge_expect_type(node, &sines, MIDGE_FLOAT32));
    MIDGE_TRY(midge_expect_shape(node, &sines, &cosines.shape));
    if (midge_shape_from_end(&x.shape, 0) % 2)
        return midge_invalid_tensor(node, &x, "has shape %p, expected a last axis of even length",
                                    midge_as_text(&x.shape));
    if (!table_fits(&cosines.shape, &x.shape))
        return midge_invalid_tensor(node, &cosines,
                                    "has shape %p, which does not suit the input's %p",
                                    midge_as_text(&cosines.shape), midge_as_text(&x.shape));
    return midge_output_like_input(node);
}

static midge_status lower_rotary(midge_node *node) {
    const midge_shape x = midge_node_input_shape(node, ROTARY_X);
    const midge_shape table = midge_node_input_shape(node, ROTARY_COSINES);
    const int32_t half = midge_shape_from_end(&x, 0) / 2;
    int32_t stride = midge_shape_from_end(&table, 0);
    midge_rotary_params params = {midge_shape_product(&x, 0, x.rank - 1), half, stride - half,
                                  MIDGE_LOOP_ONCE};
    for (int32_t axis = 1; axis < x.rank; axis++) {
        const int32_t extent = midge_shape_from_end(&table, axis);
        midge_loop_wrap(&params.loop,
                        (midge_axis){midge_shape_from_end(&x, axis), {extent == 1 ? 0 : stride}});
        stride *= extent;
    }
    midge_overwrite_input(node, ROTARY_X);
    return midge_emit_plain(node, &midge_step_rotary, &params,
                            sizeof params - midge_loop_unused_bytes(&params.loop));
}

static const midge_op_def rotary_def = {
    TFL_OP_CUSTOM, {3, 3, 1}, .custom_name = "midge.rotary", .prepare = prepare_rotary};

const midge_operator midge_op_midge_rotary = {&rotary_def, MIDGE_SET_F32, .lower = lower_rotary};
