// The operators that slide a frame along a stream: SignalFramer, SignalStacker and CIRCULAR_BUFFER.
//
// No resize can change the size of a ring, so a position in the state is always within it.

#include "ops/custom.h"
#include "ops/movement/axes.h"
#include "steps/signal/stream.h"

enum { MAX_FRAME = 1 << 28 }; // In samples. Twice this many samples, in bytes, fits 32 bits.

static uint32_t sample_bytes(int32_t samples) {
    return (uint32_t)samples * (uint32_t)sizeof(int16_t);
}

static midge_status set_frames_and_flag(midge_node *node, const midge_shape *shape) {
    MIDGE_TRY(midge_node_set_output(node, 0, MIDGE_INT16, shape));
    return midge_node_set_output(node, 1, MIDGE_BOOL, &(midge_shape){0});
}

static midge_status prepare_framer(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    MIDGE_TRY(midge_expect_min_rank(node, &input, 1));
    int32_t size, step;
    MIDGE_TRY(midge_custom_integer_in(node, "frame_size", 1, MAX_FRAME, &size));
    MIDGE_TRY(midge_custom_integer_in(node, "frame_step", 1, MAX_FRAME, &step));

    midge_shape shape = input.shape;
    const int32_t last = shape.rank - 1, width = shape.dims[last];
    if (width % step != 0)
        return midge_invalid_tensor(node, &input, "has rows of %d, expected whole steps of %d",
                                    (int)width, (int)step);

    // With `prefill`, the stream starts with zeros, so that the first hop completes a frame.
    const bool is_prefilled = midge_custom_integer_or(node, "prefill", 0) != 0;
    const int32_t lead = is_prefilled ? 0 : (size - 1) / step;
    *(midge_slide_params *)node->options = (midge_slide_params){
        .rows = (uint32_t)midge_shape_product(&shape, 0, last),
        .hops = (uint32_t)(width / step),
        .hop_bytes = sample_bytes(step),
        .frame_bytes = sample_bytes(size),
        .ring_bytes = sample_bytes(MIDGE_MAX(size, (lead + 1) * step)),
        .lead = (uint32_t)lead,
    };
    shape.dims[last] = width / step;
    midge_shape_append(&shape, size);
    return set_frames_and_flag(node, &shape);
}

static midge_status prepare_stacker(midge_node *node) {
    int32_t channels, left, right, step;
    MIDGE_TRY(midge_custom_integer_in(node, "num_channels", 1, MAX_FRAME, &channels));
    const int32_t most_context = MAX_FRAME / channels - 1;
    MIDGE_TRY(midge_custom_integer_in(node, "stacker_left_context", 0, most_context, &left));
    MIDGE_TRY(
        midge_custom_integer_in(node, "stacker_right_context", 0, most_context - left, &right));
    MIDGE_TRY(midge_custom_integer_in(node, "stacker_step", 1, left + right + 1, &step));
    const midge_tensor input = midge_node_input(node, 0);
    MIDGE_TRY(midge_expect_count(node, &input, channels));

    const int32_t size = (left + right + 1) * channels;
    *(midge_slide_params *)node->options = (midge_slide_params){
        .rows = 1,
        .hops = 1,
        .hop_bytes = sample_bytes(channels),
        .frame_bytes = sample_bytes(size),
        .ring_bytes = sample_bytes(size),
        .lead = (uint32_t)right,
        .gap = (uint32_t)step - 1,
        .repeats_first = true,
    };
    return set_frames_and_flag(node, &(midge_shape){1, {size}});
}

// Finds the period: the nodes after a buffer run once in this many runs. Without cycles_max, TFLite
// Micro infers it from the shape. For one shape it depends on how many buffers the process has
// prepared, so Midge refuses that shape.
static midge_status read_period(midge_node *node, const midge_shape *shape, int32_t *period) {
    *period = midge_custom_integer_or(node, "cycles_max", 0);
    if (*period > 0)
        return MIDGE_OK;
    const int32_t slots = shape->dims[1];
    *period = slots == 5 || slots == 13 || slots == 25 ? 1 : 2;
    if (*period == 2 && shape->dims[2] == 2 && shape->dims[3] == 96)
        return midge_unsupported(node,
                                 "needs the option cycles_max, since the shape %p implies none",
                                 midge_as_text(shape));
    return MIDGE_OK;
}

// The file's shape for the output is the only record of how many slots there are.
static midge_status prepare_circular_buffer(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0), output = midge_node_output(node, 0);
    MIDGE_TRY(midge_expect_rank(node, &output, 4));
    midge_shape slot = output.shape;
    slot.dims[1] = 1;
    if (output.shape.dims[1] == 0 || !midge_shape_equal(&input.shape, &slot))
        return midge_invalid_tensor(node, &input, "has shape %p, which is not a slot of %p",
                                    midge_as_text(&input.shape), midge_as_text(&output.shape));
    int32_t period;
    MIDGE_TRY(read_period(node, &output.shape, &period));

    const uint32_t bytes = (uint32_t)midge_shape_product(&output.shape, 1, 4);
    *(midge_slide_params *)node->options = (midge_slide_params){
        .rows = (uint32_t)slot.dims[0],
        .hops = 1,
        .hop_bytes = (uint32_t)midge_shape_product(&slot, 1, 4),
        .frame_bytes = bytes,
        .ring_bytes = bytes,
        .lead = (uint32_t)period - 1,
        .gap = (uint32_t)period - 1,
        .ends_run = true,
    };
    return midge_node_set_output(node, 0, MIDGE_INT8, &output.shape);
}

static midge_status lower_slide(midge_node *node) {
    midge_slide_params params = *(const midge_slide_params *)node->options;
    const midge_operand state = midge_node_state(
        node, sizeof(midge_slide_state) + (uint64_t)params.rows * params.ring_bytes);
    // An empty input may have any number of rows or hops, but only the first lead + 1 hops have an
    // effect.
    if (midge_node_input_bytes(node, 0) == 0) {
        params.rows = 0;
        params.hops = MIDGE_MIN(params.hops, params.lead + 1);
    }
    const midge_operand operands[] = {
        midge_input_operand(node, 0),
        midge_output_operand(node, 0),
        midge_output_operand(node, 1),
        state,
        midge_operand_plus(state, sizeof(midge_slide_state)),
    };
    return midge_emit(node, &midge_step_slide, &params, sizeof params, operands);
}

// Limits of SignalFramer: a frame that isn't complete yet is all zeros.
static const midge_op_def framer = {TFL_OP_CUSTOM,
                                    {1, 1, 2},
                                    .has_effects = true,
                                    .options_size = sizeof(midge_slide_params),
                                    .custom_name = "SignalFramer",
                                    .prepare = prepare_framer,
                                    .copied_inputs = MIDGE_COPIES(0)};

// Limits of SignalStacker: an output that isn't valid is all zeros.
static const midge_op_def stacker = {TFL_OP_CUSTOM,
                                     {1, 1, 2},
                                     .has_effects = true,
                                     .options_size = sizeof(midge_slide_params),
                                     .custom_name = "SignalStacker",
                                     .prepare = prepare_stacker,
                                     .copied_inputs = MIDGE_COPIES(0)};

// Limits of CIRCULAR_BUFFER: a run in which it waits for more input ends with
// MIDGE_ERROR_CANCELLED, where TFLite Micro's ends with kTfLiteAbort.
static const midge_op_def circular_buffer = {TFL_OP_CUSTOM,
                                             {1, 1, 1},
                                             .has_effects = true,
                                             .options_size = sizeof(midge_slide_params),
                                             .custom_name = "CIRCULAR_BUFFER",
                                             .prepare = prepare_circular_buffer,
                                             .copied_inputs = MIDGE_COPIES(0)};

const midge_operator midge_op_signal_framer = {&framer, MIDGE_SET(MIDGE_INT16),
                                               .lower = lower_slide};
const midge_operator midge_op_signal_stacker = {&stacker, MIDGE_SET(MIDGE_INT16),
                                                .lower = lower_slide};
const midge_operator midge_op_circular_buffer = {&circular_buffer, MIDGE_SET(MIDGE_INT8),
                                                 .lower = lower_slide};
