#include "ops/nn/window.h"

#include "ops/movement/axes.h"

static midge_status place(midge_node *node, int32_t padding, int32_t input,
                          midge_window_axis *axis) {
    const bool pads = padding == TFL_PADDING_SAME;
    if (!pads && padding != TFL_PADDING_VALID)
        return midge_invalid(node, "has the padding %d, expected SAME or VALID", (int)padding);
    if (axis->taps < 1 || axis->stride < 1 || axis->dilation < 1)
        return midge_invalid(
            node, "has window size %d, stride %d and dilation %d, expected each to be at least 1",
            (int)axis->taps, (int)axis->stride, (int)axis->dilation);
    // This keeps every coordinate of the padded input inside 32 bits.
    const int64_t span = midge_window_span(axis);
    if (span + input > INT32_MAX)
        return midge_unsupported(node, "has a window that spans %lld inputs, which is too many",
                                 (long long)span);

    const size_t starts = (size_t)(pads ? input : MIDGE_MAX(input - span + 1, 0));
    const int64_t output = (int64_t)midge_divide_up(starts, (size_t)axis->stride);
    const int64_t overhang = (output - 1) * axis->stride + span - input;
    axis->input = input;
    axis->output = (int32_t)output;
    axis->padding = (int32_t)(pads ? MIDGE_MAX(overhang, 0) / 2 : 0);
    return MIDGE_OK;
}

midge_status midge_place_axis(midge_node *node, int32_t padding, int32_t input,
                              midge_window_axis *axis) {
    MIDGE_TRY(place(node, padding, input, axis));
    if (padding == TFL_PADDING_SAME || axis->output > 0)
        return MIDGE_OK;
    // On the heap, defer the error until a run, so that the caller can still resize the inputs.
    if (!node->graph->is_live && node->graph->root->awaits_resize)
        return MIDGE_NEEDS_DATA;
    return midge_invalid(
        node,
        "has a window that spans %lld, but its input has only %d on that axis, and no padding",
        (long long)midge_window_span(axis), (int)input);
}

midge_status midge_prepare_window(midge_node *node, const midge_tensor *input, midge_field padding,
                                  int32_t output_channels, midge_window *window) {
    const int32_t mode = midge_option(node, padding);
    MIDGE_TRY(midge_place_axis(node, mode, input->shape.dims[1], &window->y));
    MIDGE_TRY(midge_place_axis(node, mode, input->shape.dims[2], &window->x));
    window->batches = input->shape.dims[0];
    const midge_shape shape = {
        4, {window->batches, window->y.output, window->x.output, output_channels}};
    return midge_node_set_output(node, 0, input->type, &shape);
}

midge_status midge_read_mediapipe_options(midge_node *node, uint32_t count, int32_t *fields) {
    enum { SAME = 1, VALID = 2 };
    const midge_vector bytes = midge_custom_options(node);
    if (bytes.count < count * sizeof *fields)
        return midge_invalid(node, "has %u bytes of options, expected at least %zu",
                             (unsigned)bytes.count, (size_t)count * sizeof *fields);
    const int32_t padding = midge_vector_int32(bytes, 0);
    if (padding != SAME && padding != VALID)
        return midge_invalid(node, "has the padding %d, expected 1 (SAME) or 2 (VALID)",
                             (int)padding);
    fields[0] = padding == SAME ? TFL_PADDING_SAME : TFL_PADDING_VALID;
    for (uint32_t i = 1; i < count; i++)
        fields[i] = midge_vector_int32(bytes, i);
    return MIDGE_OK;
}

midge_status midge_expect_channels(midge_node *node, const midge_tensor *images, int32_t channels) {
    if (midge_shape_from_end(&images->shape, 0) == channels)
        return MIDGE_OK;
    return midge_invalid_tensor(node, images, "has shape %p, expected %d channels",
                                midge_as_text(&images->shape), (int)channels);
}

midge_status midge_read_transposed_shape(midge_node *node, int32_t rank, midge_shape *shape) {
    *shape = (midge_shape){.rank = rank};
    return midge_read_list(node, 0, rank, shape->dims);
}

midge_status midge_set_transposed_output(midge_node *node, const midge_tensor *input,
                                         const midge_shape *shape, int32_t input_channels,
                                         int32_t output_channels) {
    MIDGE_TRY(midge_expect_channels(node, input, input_channels));
    if (shape->dims[0] != input->shape.dims[0] || midge_shape_from_end(shape, 0) != output_channels)
        return midge_invalid(node, "asks for the shape %p, expected a batch of %d and %d channels",
                             midge_as_text(shape), (int)input->shape.dims[0], (int)output_channels);
    return midge_node_set_output(node, 0, input->type, shape);
}

// The padding is that of the forward convolution from the output to the input. As in TFLite Micro,
// the input need not have the size that this convolution would produce.
midge_status midge_place_transposed_axis(midge_node *node, int32_t padding, int32_t input,
                                         int32_t output, midge_window_axis *axis) {
    MIDGE_TRY(place(node, padding, output, axis));
    axis->input = input;
    axis->output = output;
    return MIDGE_OK;
}
