// AudioSpectrogram, from [sample, channel] to [channel, frame, bin].

#include "numeric/fixed_point.h"
#include "ops/custom.h"
#include "ops/signal/roots.h"
#include "steps/signal/fourier.h"

static midge_status prepare_spectrogram(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    MIDGE_TRY(midge_expect_rank(node, &input, 2));
    midge_spectrogram_params *params = node->options;
    MIDGE_TRY(midge_custom_integer_in(node, "window_size", 2, MIDGE_MAX_ROOTS, &params->window));
    MIDGE_TRY(midge_custom_integer_in(node, "stride", 1, INT32_MAX, &params->stride));
    params->is_squared = midge_custom_integer_or(node, "magnitude_squared", 0) != 0;

    const int32_t spare_samples = input.shape.dims[0] - params->window;
    params->channels = input.shape.dims[1];
    params->frames = spare_samples < 0 ? 0 : 1 + spare_samples / params->stride;
    params->length = 2 << midge_floor_log2((uint64_t)params->window - 1);
    const midge_shape shape = {3, {params->channels, params->frames, params->length / 2 + 1}};
    return midge_node_set_output(node, 0, MIDGE_FLOAT32, &shape);
}

static midge_status lower_spectrogram(midge_node *node) {
    const midge_spectrogram_params *params = node->options;
    const midge_operand operands[] = {
        midge_input_operand(node, 0),
        midge_output_operand(node, 0),
        midge_roots(node, params->length),
        midge_roots(node, params->window),
        midge_scratch(node, ((size_t)params->length + 2) * sizeof(midge_phasor)),
    };
    return midge_emit(node, &midge_step_spectrogram, params, sizeof *params, operands);
}

// Limits of AudioSpectrogram: a window has at most 2^24 samples.
static const midge_op_def spectrogram = {TFL_OP_CUSTOM,
                                         {1, 1, 1},
                                         .options_size = sizeof(midge_spectrogram_params),
                                         .custom_name = "AudioSpectrogram",
                                         .prepare = prepare_spectrogram};

const midge_operator midge_op_audio_spectrogram = {&spectrogram, MIDGE_SET_F32,
                                                   .lower = lower_spectrogram};
