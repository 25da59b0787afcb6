// Mfcc, from [channel, frame, bin] and a sample rate to [channel, frame, coefficient].

#include "steps/signal/mfcc.h"

#include "ops/custom.h"
#include "ops/signal/roots.h"

enum { ROOTS_PER_BAND = 4 };

static midge_status read_mfcc_options(midge_node *node, midge_mfcc_params *params) {
    // The frequencies are stored as floats, but LiteRT drops their fractions.
    MIDGE_TRY(midge_custom_integer_in(node, "lower_frequency_limit", 0, INT32_MAX - 1,
                                      &params->low_hertz));
    MIDGE_TRY(midge_custom_integer_in(node, "upper_frequency_limit", params->low_hertz + 1,
                                      INT32_MAX, &params->high_hertz));
    MIDGE_TRY(midge_custom_integer_in(node, "filterbank_channel_count", 1,
                                      MIDGE_MAX_ROOTS / ROOTS_PER_BAND, &params->bands));
    return midge_custom_integer_in(node, "dct_coefficient_count", 1, params->bands,
                                   &params->coefficients);
}

static midge_status prepare_mfcc(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0), rate = midge_node_input(node, 1);
    MIDGE_TRY(midge_expect_rank(node, &input, 3));
    MIDGE_TRY(midge_expect_type(node, &rate, MIDGE_INT32));
    MIDGE_TRY(midge_expect_count(node, &rate, 1));
    midge_mfcc_params *params = node->options;
    MIDGE_TRY(read_mfcc_options(node, params));

    midge_shape shape = input.shape;
    params->frames = midge_shape_product(&shape, 0, 2);
    params->bins = shape.dims[2];
    if (params->bins < 2)
        return midge_invalid_tensor(node, &input, "has %d bins, expected at least 2",
                                    (int)params->bins);
    shape.dims[2] = params->coefficients;
    return midge_node_set_output(node, 0, MIDGE_FLOAT32, &shape);
}

static midge_status lower_mfcc(midge_node *node) {
    const midge_mfcc_params *params = node->options;
    const midge_operand operands[] = {
        midge_input_operand(node, 0),
        midge_input_operand(node, 1),
        midge_output_operand(node, 0),
        midge_roots(node, ROOTS_PER_BAND * params->bands),
        midge_scratch(node, (uint64_t)(params->bins + params->bands + 2) * sizeof(double)),
    };
    return midge_emit(node, &midge_step_mfcc, params, sizeof *params, operands);
}

// Limits of Mfcc: an upper frequency beyond the spectrum fails the run. There are at most 2^22
// bands.
static const midge_op_def mfcc = {TFL_OP_CUSTOM,         {2, 2, 1},
                                  .is_costly = true,     .options_size = sizeof(midge_mfcc_params),
                                  .custom_name = "Mfcc", .prepare = prepare_mfcc};

const midge_operator midge_op_mfcc = {&mfcc, MIDGE_SET_F32, .lower = lower_mfcc};
