// RFFT2D transforms the last two axes, cropped or padded to the lengths in its second input.

#include "ops/signal/roots.h"
#include "steps/signal/fourier.h"

static midge_status read_length(midge_node *node, const midge_tensor *lengths, int32_t axis,
                                int32_t *length) {
    *length = midge_integer_at(lengths, axis);
    if (!midge_has_single_bit(*length))
        return midge_invalid_tensor(node, lengths, "has the length %d, expected a power of two",
                                    (int)*length);
    if (*length > MIDGE_MAX_ROOTS)
        return midge_unsupported_tensor(node, lengths, "has the length %d, and the limit is %d",
                                        (int)*length, MIDGE_MAX_ROOTS);
    return MIDGE_OK;
}

static midge_status prepare_rfft2d(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    midge_tensor lengths = midge_node_input(node, 1);
    MIDGE_TRY(midge_expect_min_rank(node, &input, 2));
    MIDGE_TRY(midge_expect_count(node, &lengths, 2));
    MIDGE_TRY(midge_read_integers(node, &lengths));

    midge_rfft2d_params *params = node->options;
    MIDGE_TRY(read_length(node, &lengths, 0, &params->height));
    MIDGE_TRY(read_length(node, &lengths, 1, &params->width));
    midge_shape shape = input.shape;
    params->images = midge_shape_product(&shape, 0, shape.rank - 2);
    params->input_height = shape.dims[shape.rank - 2];
    params->input_width = shape.dims[shape.rank - 1];
    shape.dims[shape.rank - 2] = params->height;
    shape.dims[shape.rank - 1] = params->width / 2 + 1;
    return midge_node_set_output(node, 0, MIDGE_COMPLEX64, &shape);
}

static midge_status lower_rfft2d(midge_node *node) {
    const midge_rfft2d_params *params = node->options;
    const uint64_t bins = (uint64_t)params->height * (uint64_t)(params->width / 2 + 1);
    const midge_operand operands[] = {
        midge_input_operand(node, 0),
        midge_output_operand(node, 0),
        midge_roots(node, params->width),
        midge_roots(node, params->height),
        midge_scratch(node, 2 * bins * sizeof(midge_phasor)),
    };
    return midge_emit(node, &midge_step_rfft2d, params, sizeof *params, operands);
}

// Limits of RFFT2D: each length is a power of two, up to 2^24.
static const midge_op_def rfft2d = {TFL_OP_RFFT2D,
                                    {2, 2, 1},
                                    .options_size = sizeof(midge_rfft2d_params),
                                    .prepare = prepare_rfft2d};

const midge_operator midge_op_rfft2d = {&rfft2d, MIDGE_SET_F32, .lower = lower_rfft2d};
