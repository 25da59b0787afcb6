// The Signal operators on either side of a frame's Fourier transform.

#include "ops/custom.h"
#include "steps/signal/front_end.h"

// SignalWindow ------------------------------------------------------------------------------------

static midge_status prepare_window(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0), window = midge_node_input(node, 1);
    MIDGE_TRY(midge_expect_type(node, &window, MIDGE_INT16));
    MIDGE_TRY(midge_expect_rank(node, &window, 1));
    const int32_t count = midge_shape_count(&input.shape), size = window.shape.dims[0];
    if (size == 0 || count % size != 0)
        return midge_invalid_tensor(node, &input, "has %d samples, expected whole windows of %d",
                                    (int)count, (int)size);
    midge_taper_params *params = node->options;
    *params = (midge_taper_params){.frames = count / size, .frame_size = size};
    MIDGE_TRY(midge_custom_integer_in(node, "shift", 0, 31, &params->shift));
    return midge_output_like_input(node);
}

static midge_status lower_window(midge_node *node) {
    return midge_emit_plain(node, &midge_step_taper, node->options, sizeof(midge_taper_params));
}

static const midge_op_def window_def = {TFL_OP_CUSTOM,
                                        {2, 2, 1},
                                        .options_size = sizeof(midge_taper_params),
                                        .custom_name = "SignalWindow",
                                        .prepare = prepare_window};

const midge_operator midge_op_signal_window = {&window_def, MIDGE_SET(MIDGE_INT16),
                                               .lower = lower_window};

// SignalFftAutoScale ------------------------------------------------------------------------------

static midge_status prepare_auto_scale(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    MIDGE_TRY(midge_expect_rank(node, &input, 1));
    MIDGE_TRY(midge_output_like_input(node));
    return midge_node_set_output(node, 1, MIDGE_INT32, &(midge_shape){0});
}

static midge_status lower_auto_scale(midge_node *node) {
    const int32_t count = midge_node_input_shape(node, 0).dims[0];
    return midge_emit_plain(node, &midge_step_auto_scale, &count, sizeof count);
}

static const midge_op_def auto_scale = {
    TFL_OP_CUSTOM, {1, 1, 2}, .custom_name = "SignalFftAutoScale", .prepare = prepare_auto_scale};

const midge_operator midge_op_signal_fft_auto_scale = {&auto_scale, MIDGE_SET(MIDGE_INT16),
                                                       .lower = lower_auto_scale};

// SignalEnergy ------------------------------------------------------------------------------------

static midge_status prepare_energy(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    MIDGE_TRY(midge_expect_rank(node, &input, 1));
    midge_energy_params *params = node->options;
    params->bins = input.shape.dims[0] / 2;
    MIDGE_TRY(midge_custom_integer_in(node, "start_index", 0, params->bins, &params->first));
    MIDGE_TRY(midge_custom_integer_in(node, "end_index", 0, params->bins, &params->end));
    return midge_node_set_output(node, 0, MIDGE_UINT32, &(midge_shape){1, {params->bins}});
}

static midge_status lower_energy(midge_node *node) {
    return midge_emit_plain(node, &midge_step_energy, node->options, sizeof(midge_energy_params));
}

// Limits of SignalEnergy: bins outside the range give 0, where TFLite Micro leaves them unwritten.
static const midge_op_def energy = {TFL_OP_CUSTOM,
                                    {1, 1, 1},
                                    .options_size = sizeof(midge_energy_params),
                                    .custom_name = "SignalEnergy",
                                    .prepare = prepare_energy};

const midge_operator midge_op_signal_energy = {&energy, MIDGE_SET(MIDGE_INT16),
                                               .lower = lower_energy};
