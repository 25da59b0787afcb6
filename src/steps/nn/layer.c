#include "steps/nn/layer.h"

// The (tap, input) pairs that contribute to one output along one axis. They are evenly spaced.
typedef struct {
    int32_t count;
    int32_t tap;
    int32_t input;
    int32_t tap_step;
    int32_t input_step;
} operand_pairs;

static operand_pairs gathered_pairs(const midge_window_axis *axis, int32_t output) {
    const midge_taps taps = midge_window_taps(axis, output);
    if (taps.end <= taps.first)
        return (operand_pairs){0};
    return (operand_pairs){taps.end - taps.first, taps.first,
                           taps.origin + taps.first * axis->dilation, 1, axis->dilation};
}

// When transposed, tap t of input i lands on i * stride + t * dilation in the padded output.
static operand_pairs scattered_pairs(const midge_window_axis *axis, int32_t output) {
    const int32_t target = output + axis->padding;
    const int32_t skip = axis->dilation == 1 ? axis->stride : 1;
    operand_pairs found = {0};
    for (int64_t tap = target % skip; tap < axis->taps; tap += skip) {
        const int32_t start = target - (int32_t)tap * axis->dilation;
        const int32_t input = start / axis->stride;
        if (start < 0 || start % axis->stride != 0 || input >= axis->input)
            continue;
        if (found.count == 0) {
            found.tap = (int32_t)tap;
            found.input = input;
        } else if (found.count == 1) {
            found.tap_step = (int32_t)tap - found.tap;
            found.input_step = input - found.input;
        }
        found.count++;
    }
    return found;
}

// Builds the loop over the terms of one output pixel, and moves `sum` to the first term.
static void place_window(const midge_layer *layer, int32_t pixel, midge_loop *terms,
                         midge_sum *sum) {
    terms->rank = 1;
    terms->axes[0] = layer->depth;
    for (int32_t i = 0; i < layer->window_rank; i++) {
        const midge_layer_axis *axis = &layer->axes[i];
        const int32_t output = pixel % axis->window.output;
        pixel /= axis->window.output;
        const operand_pairs found = layer->is_transposed ? scattered_pairs(&axis->window, output)
                                                         : gathered_pairs(&axis->window, output);
        sum->input += (ptrdiff_t)found.input * axis->input_stride;
        sum->weights += (ptrdiff_t)found.tap * axis->tap_stride;
        // With a single tap the strides are unused, and computing them could overflow 32 bits.
        midge_axis taps = {.extent = found.count};
        if (found.count > 1) {
            taps.strides[MIDGE_LAYER_INPUT] = found.input_step * axis->input_stride;
            taps.strides[MIDGE_LAYER_WEIGHTS] = found.tap_step * axis->tap_stride;
        }
        midge_loop_wrap(terms, taps);
    }
}

static midge_sum moved(midge_sum sum, const midge_axis *axis, ptrdiff_t steps) {
    sum.input += steps * axis->strides[MIDGE_LAYER_INPUT];
    sum.weights += steps * axis->strides[MIDGE_LAYER_WEIGHTS];
    sum.row += steps * axis->strides[MIDGE_LAYER_ROW];
    return sum;
}

// Returns the number of the next output.
static size_t visit_row(const midge_call *call, const midge_layer *layer, midge_sum row,
                        midge_sum_visitor *visit, const void *argument) {
    int32_t pixels = 1;
    for (int32_t i = 0; i < layer->window_rank; i++)
        pixels *= layer->axes[i].window.output;

    midge_loop terms;
    row.terms = &terms;
    for (int32_t pixel = 0; pixel < pixels && midge_should_continue(call); pixel++) {
        midge_sum first = row;
        place_window(layer, pixel, &terms, &first);
        for (int32_t group = 0; group < layer->groups.extent; group++) {
            for (int32_t i = 0; i < layer->channels.extent; i++) {
                midge_sum sum = moved(moved(first, &layer->groups, group), &layer->channels, i);
                sum.channel = group * layer->channels.extent + i;
                sum.output = row.output++;
                visit(argument, &sum);
            }
        }
    }
    return row.output;
}

void midge_visit_sums(const midge_call *call, const midge_layer *layer, midge_sum_visitor *visit,
                      const void *argument) {
    const midge_axis *rows = &layer->rows.axes[0];
    midge_sum first = {0};
    for (midge_cursor at = midge_cursor_start(&layer->rows); !at.done; midge_cursor_next(&at)) {
        first.input = at.offsets[MIDGE_LAYER_INPUT];
        first.weights = at.offsets[MIDGE_LAYER_WEIGHTS];
        first.row = at.offsets[MIDGE_LAYER_ROW];
        for (int32_t i = 0; i < rows->extent && midge_should_continue(call); i++)
            first.output = visit_row(call, layer, moved(first, rows, i), visit, argument);
    }
}
