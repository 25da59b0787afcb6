// aeq.hadamard_rotation. AI Edge Quantizer inserts it to rotate the input of a layer whose weights
// it has rotated in the same way.

#include "steps/signal/hadamard.h"

#include "ops/custom.h"

// AI Edge Quantizer writes only +1 signs. LiteRT ignores the signs, so other values have no defined
// meaning yet.
static midge_status check_signs(midge_node *node) {
    const midge_flex signs = midge_custom_option(node, "random_binary_vector");
    const midge_string bytes = midge_flex_bytes(signs);
    for (uint32_t i = 0; i < MIDGE_MAX(midge_flex_count(signs), bytes.size); i++) {
        int64_t sign = i < bytes.size ? (int8_t)bytes.bytes[i] : 0;
        (void)midge_flex_integer(midge_flex_at(signs, i), &sign);
        if (sign != 1)
            return midge_unsupported(node, "has %lld in random_binary_vector, expected only ones",
                                     (long long)sign);
    }
    return MIDGE_OK;
}

static midge_status prepare_hadamard(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    int32_t size;
    MIDGE_TRY(midge_custom_integer(node, "hadamard_size", &size));
    if (!midge_has_single_bit(size))
        return midge_invalid(node, "has hadamard_size %d, expected a power of two", (int)size);
    MIDGE_TRY(check_signs(node));
    const int32_t width = midge_shape_from_end(&input.shape, 0);
    if (width % size != 0)
        return midge_invalid_tensor(node, &input, "has rows of %d, expected whole blocks of %d",
                                    (int)width, (int)size);
    *(midge_hadamard_params *)node->options =
        (midge_hadamard_params){midge_shape_count(&input.shape) / size, size};
    return midge_output_like_input(node);
}

static midge_status lower_hadamard(midge_node *node) {
    return midge_emit_in_place(node, &midge_step_hadamard, node->options,
                               sizeof(midge_hadamard_params));
}

// Limits of aeq.hadamard_rotation: the option random_binary_vector holds only ones.
static const midge_op_def hadamard = {TFL_OP_CUSTOM,
                                      {1, 1, 1},
                                      .options_size = sizeof(midge_hadamard_params),
                                      .custom_name = "aeq.hadamard_rotation",
                                      .prepare = prepare_hadamard};

const midge_operator midge_op_aeq_hadamard_rotation = {&hadamard, MIDGE_SET_F32,
                                                       .lower = lower_hadamard};
