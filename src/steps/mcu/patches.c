#include "steps/mcu/patches.h"

midge_mcu_patches midge_mcu_start_patches(const midge_call *call, bool is_by_rows) {
    const midge_mcu_layer *layer = call->params;
    midge_mcu_tap *taps = midge_call_operand(call, MIDGE_MCU_SCRATCH);
    return (midge_mcu_patches){
        .layer = layer,
        .input = midge_call_operand(call, MIDGE_MCU_INPUT),
        .taps = taps,
        .is_by_rows = is_by_rows,
        .patch = {.taps = taps, .channels = (uint32_t)layer->input_channels},
        .pixel_bytes = (uint32_t)layer->window.x.stride * (uint32_t)layer->input_channels,
    };
}

// Finds the range of output pixels that can reuse this pixel's list of taps. Within a row, all
// pixels whose windows have every column inside the input share one list.
static void find_sharers(midge_mcu_patches *patches, uint32_t pixel, int32_t column, midge_taps x) {
    const midge_window_axis *axis = &patches->layer->window.x;
    int32_t before = 0, after = 0;
    if (x.end - x.first == axis->taps) {
        const int32_t room = axis->input - (int32_t)midge_window_span(axis) - x.origin;
        before = MIDGE_MIN(x.origin / axis->stride, column);
        after = MIDGE_MIN(room / axis->stride, axis->output - 1 - column);
    }
    // A dilated window can miss the input altogether.
    const int32_t start =
        x.first < x.end ? x.origin + x.first * axis->dilation - before * axis->stride : 0;
    patches->first_input = patches->input + (uint32_t)start * patches->patch.channels;
    patches->first_pixel = pixel - (uint32_t)before;
    patches->pixel_count = (uint32_t)(before + 1 + after);
}

void midge_mcu_list_taps(midge_mcu_patches *patches, uint32_t pixel) {
    const midge_mcu_layer *layer = patches->layer;
    const midge_window *window = &layer->window;
    const midge_patch part = midge_window_patch(window, pixel);
    const midge_taps y = part.y, x = part.x;
    find_sharers(patches, pixel, (int32_t)(pixel % (uint32_t)window->x.output), x);

    const uint32_t channels = patches->patch.channels;
    const uint32_t row_bytes = (uint32_t)window->x.input * channels;
    const uint32_t column_bytes = (uint32_t)window->x.dilation * channels;
    const uint32_t top = (uint32_t)part.batch * (uint32_t)window->y.input + (uint32_t)y.origin;
    const int32_t end = patches->is_by_rows ? MIDGE_MIN(x.first + 1, x.end) : x.end;
    midge_mcu_tap *next = patches->taps;
    for (int32_t tap_y = y.first; tap_y < y.end; tap_y++) {
        const uint32_t row =
            (top + (uint32_t)(tap_y * window->y.dilation)) % (uint32_t)layer->input_rows;
        midge_mcu_tap tap = {row * row_bytes,
                             (uint32_t)(tap_y - y.first) * (uint32_t)window->x.taps * channels};
        for (int32_t tap_x = x.first; tap_x < end; tap_x++) {
            *next++ = tap;
            tap = (midge_mcu_tap){tap.input + column_bytes, tap.weights + channels};
        }
    }
    patches->patch.tap_count = (uint32_t)(next - patches->taps);
    patches->patch.columns = patches->is_by_rows ? (uint32_t)(x.end - x.first) : 1;
    patches->patch.first_weight =
        next > patches->taps ? (uint32_t)(y.first * window->x.taps + x.first) * channels : 0;
}
