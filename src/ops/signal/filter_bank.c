// SignalFilterBank, and the Signal operators on the vector of channels that it gives.

#include <math.h>

#include "numeric/portable_math.h"
#include "numeric/round.h"
#include "ops/custom.h"
#include "steps/signal/front_end.h"

static midge_status read_vector(midge_node *node, uint32_t position, midge_type type,
                                int32_t *length) {
    const midge_tensor input = midge_node_input(node, position);
    MIDGE_TRY(midge_expect_type(node, &input, type));
    MIDGE_TRY(midge_expect_rank(node, &input, 1));
    *length = input.shape.dims[0];
    return MIDGE_OK;
}

static midge_status expect_elements(midge_node *node, uint32_t position, midge_type type,
                                    int32_t count) {
    const midge_tensor input = midge_node_input(node, position);
    MIDGE_TRY(midge_expect_type(node, &input, type));
    return midge_expect_count(node, &input, count);
}

static midge_status set_vector(midge_node *node, uint32_t position, midge_type type,
                               int32_t length) {
    return midge_node_set_output(node, position, type, &(midge_shape){1, {length}});
}

// SignalFilterBank --------------------------------------------------------------------------------

static midge_status prepare_bank(midge_node *node) {
    midge_filter_bank_params *params = node->options;
    MIDGE_TRY(midge_custom_integer_in(node, "num_channels", 0, INT32_MAX - 1, &params->channels));
    MIDGE_TRY(read_vector(node, 0, MIDGE_UINT32, &params->bins));
    MIDGE_TRY(read_vector(node, 1, MIDGE_INT16, &params->weights));
    MIDGE_TRY(expect_elements(node, 2, MIDGE_INT16, params->weights));
    for (uint32_t spans = 3; spans < node->file.inputs.count; spans++)
        MIDGE_TRY(expect_elements(node, spans, MIDGE_INT16, params->channels + 1));
    return set_vector(node, 0, MIDGE_UINT64, params->channels);
}

static midge_status lower_bank(midge_node *node) {
    return midge_emit_plain(node, &midge_step_filter_bank, node->options,
                            sizeof(midge_filter_bank_params));
}

static const midge_op_def bank = {TFL_OP_CUSTOM,
                                  {6, 6, 1},
                                  .is_costly = true,
                                  .options_size = sizeof(midge_filter_bank_params),
                                  .custom_name = "SignalFilterBank",
                                  .prepare = prepare_bank};

const midge_operator midge_op_signal_filter_bank = {&bank, MIDGE_SET(MIDGE_UINT32),
                                                    .lower = lower_bank};

// SignalFilterBankSquareRoot ----------------------------------------------------------------------

static midge_status prepare_square_root(midge_node *node) {
    int32_t *channels = node->options;
    MIDGE_TRY(read_vector(node, 0, MIDGE_UINT64, channels));
    MIDGE_TRY(expect_elements(node, 1, MIDGE_INT32, 1));
    return set_vector(node, 0, MIDGE_UINT32, *channels);
}

static midge_status lower_square_root(midge_node *node) {
    return midge_emit_plain(node, &midge_step_filter_bank_root, node->options, sizeof(int32_t));
}

static const midge_op_def square_root = {TFL_OP_CUSTOM,
                                         {2, 2, 1},
                                         .options_size = sizeof(int32_t),
                                         .custom_name = "SignalFilterBankSquareRoot",
                                         .prepare = prepare_square_root};

const midge_operator midge_op_signal_filter_bank_square_root = {
    &square_root, MIDGE_SET(MIDGE_UINT64), .lower = lower_square_root};

// SignalFilterBankSpectralSubtraction -------------------------------------------------------------

static midge_status prepare_subtraction(midge_node *node) {
    midge_denoise_params *params = node->options;
    const struct {
        const char *key;
        int32_t max;
        int32_t *value;
    } options[] = {
        {"num_channels", INT32_MAX, &params->channels},
        {"smoothing", INT32_MAX, &params->signal_weights[0]},
        {"alternate_smoothing", INT32_MAX, &params->signal_weights[1]},
        {"one_minus_smoothing", INT32_MAX, &params->noise_weights[0]},
        {"alternate_one_minus_smoothing", INT32_MAX, &params->noise_weights[1]},
        {"min_signal_remaining", INT32_MAX, &params->floor},
        {"spectral_subtraction_bits", 63, &params->fraction_bits},
        {"smoothing_bits", 31, &params->noise_bits},
        {"clamping", 1, &params->clamps_noise},
    };
    for (size_t i = 0; i < MIDGE_COUNT(options); i++)
        MIDGE_TRY(
            midge_custom_integer_in(node, options[i].key, 0, options[i].max, options[i].value));
    MIDGE_TRY(expect_elements(node, 0, MIDGE_UINT32, params->channels));
    MIDGE_TRY(set_vector(node, 0, MIDGE_UINT32, params->channels));
    return set_vector(node, 1, MIDGE_UINT32, params->channels);
}

static midge_status lower_subtraction(midge_node *node) {
    const midge_operand operands[] = {
        midge_input_operand(node, 0),
        midge_output_operand(node, 0),
        midge_output_operand(node, 1),
        midge_node_state(node, midge_node_input_bytes(node, 0)),
    };
    return midge_emit(node, &midge_step_denoise, node->options, sizeof(midge_denoise_params),
                      operands);
}

static const midge_op_def subtraction = {TFL_OP_CUSTOM,
                                         {1, 1, 2},
                                         .has_effects = true,
                                         .options_size = sizeof(midge_denoise_params),
                                         .custom_name = "SignalFilterBankSpectralSubtraction",
                                         .prepare = prepare_subtraction};

const midge_operator midge_op_signal_filter_bank_spectral_subtraction = {
    &subtraction, MIDGE_SET(MIDGE_UINT32), .lower = lower_subtraction};

// SignalPCAN --------------------------------------------------------------------------------------

static midge_status prepare_pcan(midge_node *node) {
    midge_pcan_params *params = node->options;
    MIDGE_TRY(midge_custom_integer_in(node, "snr_shift", 0, 63, &params->shift));
    MIDGE_TRY(read_vector(node, 0, MIDGE_UINT32, &params->channels));
    MIDGE_TRY(expect_elements(node, 1, MIDGE_UINT32, params->channels));
    MIDGE_TRY(read_vector(node, 2, MIDGE_INT16, &params->table_size));
    return midge_output_like_input(node);
}

static midge_status lower_pcan(midge_node *node) {
    return midge_emit_plain(node, &midge_step_pcan, node->options, sizeof(midge_pcan_params));
}

static const midge_op_def pcan = {TFL_OP_CUSTOM,
                                  {3, 3, 1},
                                  .options_size = sizeof(midge_pcan_params),
                                  .custom_name = "SignalPCAN",
                                  .prepare = prepare_pcan};

const midge_operator midge_op_signal_pcan = {&pcan, MIDGE_SET(MIDGE_UINT32), .lower = lower_pcan};

// SignalFilterBankLog -----------------------------------------------------------------------------

static midge_status prepare_filter_bank_log(midge_node *node) {
    midge_filter_bank_log_params *params = node->options;
    MIDGE_TRY(midge_custom_integer_in(node, "input_correction_bits", 0, 31, &params->input_shift));
    MIDGE_TRY(midge_custom_integer(node, "output_scale", &params->output_scale));
    MIDGE_TRY(read_vector(node, 0, MIDGE_UINT32, &params->channels));
    return set_vector(node, 0, MIDGE_INT16, params->channels);
}

static midge_status fill_log_table(midge_node *node, const midge_recipe *recipe, void *constant) {
    (void)node;
    uint16_t *table = constant;
    for (size_t i = 0; i < recipe->bytes / sizeof *table; i++) {
        const double x = (double)i / (double)MIDGE_LOG_SEGMENTS;
        table[i] =
            (uint16_t)midge_round((midge_portable_log(1 + x) / midge_portable_log(2) - x) * 65536);
    }
    return MIDGE_OK;
}

static midge_status lower_log(midge_node *node) {
    const midge_recipe table = {.fill = fill_log_table,
                                .bytes = (MIDGE_LOG_SEGMENTS + 1) * sizeof(uint16_t)};
    const midge_operand operands[] = {midge_input_operand(node, 0), midge_output_operand(node, 0),
                                      midge_derive(node, &table)};
    return midge_emit(node, &midge_step_filter_bank_log, node->options,
                      sizeof(midge_filter_bank_log_params), operands);
}

static const midge_op_def filter_bank_log = {TFL_OP_CUSTOM,
                                             {1, 1, 1},
                                             .options_size = sizeof(midge_filter_bank_log_params),
                                             .custom_name = "SignalFilterBankLog",
                                             .prepare = prepare_filter_bank_log};

const midge_operator midge_op_signal_filter_bank_log = {&filter_bank_log, MIDGE_SET(MIDGE_UINT32),
                                                        .lower = lower_log};
