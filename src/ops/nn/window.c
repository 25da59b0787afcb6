#include "ops/nn/window.h"

static midge_status place_axis(midge_node *node, bool pads, int32_t input,
                               midge_window_axis *axis) {
    if (axis->taps < 1 || axis->stride < 1 || axis->dilation < 1)
        return midge_invalid(
            node, "has window size %d, stride %d and dilation %d, expected each to be at least 1",
            (int)axis->taps, (int)axis->stride, (int)axis->dilation);
    // This keeps every coordinate of the padded input inside 32 bits.
    const int64_t span = (int64_t)(axis->taps - 1) * axis->dilation + 1;
    if (span + input > INT32_MAX)
        return midge_unsupported(node, "has a window that spans %lld inputs, which is too many",
                                 (long long)span);

    const int64_t starts = pads ? input : MIDGE_MAX(input - span + 1, 0);
    const int64_t output = (starts + axis->stride - 1) / axis->stride;
    const int64_t overhang = (output - 1) * axis->stride + span - input;
    axis->input = input;
    axis->output = (int32_t)output;
    axis->padding = (int32_t)(pads ? MIDGE_MAX(overhang, 0) / 2 : 0);
    return MIDGE_OK;
}

midge_status midge_prepare_window(midge_node *node, const midge_tensor *input, midge_field padding,
                                  int32_t output_channels, midge_window *window) {
    const int32_t mode = midge_option(node, padding);
    if (mode != TFL_PADDING_SAME && mode != TFL_PADDING_VALID)
        return midge_invalid(node, "has the padding %d, expected SAME or VALID", (int)mode);
    MIDGE_TRY(place_axis(node, mode == TFL_PADDING_SAME, input->shape.dims[1], &window->y));
    MIDGE_TRY(place_axis(node, mode == TFL_PADDING_SAME, input->shape.dims[2], &window->x));
    window->batches = input->shape.dims[0];
    const midge_shape shape = {
        4, {window->batches, window->y.output, window->x.output, output_channels}};
    return midge_node_set_output(node, 0, input->type, &shape);
}
