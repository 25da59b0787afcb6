// STABLEHLO_RNG_BIT_GENERATOR turns a generator's state into the next state and random bits.

#include "ops/op.h"
#include "steps/random/random.h"

// The file's shape for the bits is the only record of how many there are.
static midge_status prepare_bit_generator(midge_node *node) {
    const int32_t algorithm = midge_option(node, TFL_STABLEHLO_RNG_BIT_GENERATOR_OPTIONS_ALGORITHM);
    if (algorithm < TFL_RNG_ALGORITHM_DEFAULT || algorithm > TFL_RNG_ALGORITHM_THREEFRY)
        return midge_unsupported(node, "has the algorithm %d, expected DEFAULT, PHILOX or THREEFRY",
                                 (int)algorithm);
    const bool is_threefry = algorithm == TFL_RNG_ALGORITHM_THREEFRY;

    const midge_tensor state = midge_node_input(node, 0), bits = midge_node_output(node, 1);
    MIDGE_TRY(midge_expect_rank(node, &state, 1));
    const int32_t state_count = state.shape.dims[0];
    if (state_count != 2 && (is_threefry || state_count != 3))
        return midge_invalid_tensor(node, &state, "has %d elements, expected %s", (int)state_count,
                                    is_threefry ? "2" : "2 or 3");
    if (!midge_type_in(bits.type, MIDGE_SET_SIGNED | MIDGE_SET_UNSIGNED) ||
        midge_type_bits(bits.type) < 32)
        return midge_unsupported_tensor(node, &bits,
                                        "has type %s, expected integers of 32 or 64 bits",
                                        midge_type_name(bits.type));

    *(midge_random_bits_params *)node->options = (midge_random_bits_params){
        .words = (int32_t)(bits.bytes / sizeof(uint32_t)),
        .state_count = state_count,
        .is_threefry = is_threefry,
    };
    MIDGE_TRY(midge_output_like_input(node));
    return midge_node_set_output(node, 1, bits.type, &bits.shape);
}

static midge_status lower_bit_generator(midge_node *node) {
    return midge_emit_plain(node, &midge_step_random_bits, node->options,
                            sizeof(midge_random_bits_params));
}

static const midge_op_def bit_generator = {TFL_OP_STABLEHLO_RNG_BIT_GENERATOR,
                                           {1, 1, 2},
                                           .options_size = sizeof(midge_random_bits_params),
                                           .prepare = prepare_bit_generator};

const midge_operator midge_op_stablehlo_rng_bit_generator = {
    &bit_generator, MIDGE_SET(MIDGE_UINT64), .lower = lower_bit_generator};
