// midge_depthwise_row of kernels/windows.h. A tile is a few neighbouring pixels.

#ifndef MIDGE_KERNELS_GENERIC_DEPTHWISE_ROW_H
#define MIDGE_KERNELS_GENERIC_DEPTHWISE_ROW_H

#include "kernels/windows.h"

// Sets with wider panels have 32 registers.
enum { MAX_ROW_TAPS = 5, MAX_TILE_PIXELS = PANEL_VECTORS > 2 ? 14 : 8 };

// Computes `width` pixels from `pixel` on, for `lanes` channels from `channel` on.
INLINE void row_tile(size_t taps, size_t stride, size_t width, size_t lanes,
                     const midge_depthwise_row *job, size_t pixel, size_t channel) {
    static const float zeros[LANES];
    const size_t side = taps / 2, inside = (width - 1) * stride + 1, step = job->input_stride;
    const size_t middle = job->first_middle + pixel * stride;
    const size_t after = job->input_pixels - middle - inside;
    const uint8_t *panel = job->weights + channel / LANES * panel_bytes(1, job->words);
    f32s sums[MAX_TILE_PIXELS];
    UNROLLED
    for (size_t i = 0; i < width; i++)
        sums[i] = load_words(panel);

    for (const midge_tap *row = job->rows; row != job->rows + job->row_count; row++) {
        f32s weights[MAX_ROW_TAPS];
        UNROLLED
        for (size_t tap = 0; tap < taps; tap++)
            weights[tap] = load_words(panel + panel_bytes(1, row->word + tap));
        const uint8_t *next = row->input + middle * step + channel * sizeof(float);
        UNROLLED
        for (size_t x = 0; x < inside + 2 * side; x++) {
            const void *from = next;
            if (x < side)
                from = side - x <= middle ? next - (side - x) * step : (const void *)zeros;
            else if (x >= side + inside)
                from = x - side - inside < after ? next + (x - side - inside + 1) * step
                                                 : (const void *)zeros;
            else if (x + 1 < side + inside)
                next = as_computed(next + step);
            const f32s input = f32_from_bits(in_register(f32_bits(load_floats(from, lanes))));
            UNROLLED
            for (size_t tap = 0; tap < taps; tap++) {
                if (x >= tap && (x - tap) % stride == 0 && (x - tap) / stride < width)
                    sums[(x - tap) / stride] =
                        accumulate(sums[(x - tap) / stride], input, weights[tap]);
            }
        }
    }
    uint8_t *output = job->output + pixel * job->output_stride + channel * sizeof(float);
    UNROLLED
    for (size_t i = 0; i < width; i++) {
        store_sums(output, sums[i], lanes, job->range);
        if (i + 1 < width)
            output = (uint8_t *)as_computed(output + job->output_stride);
    }
}

// Computes the channels from `first` to `end` of the whole row, which has at least `width` pixels.
// The last tile may overlap the one before it. Only narrow tiles take a partial vector.
INLINE void row_tiles(size_t taps, size_t stride, size_t width, const midge_depthwise_row job,
                      size_t first, size_t end) {
    for (size_t done = 0; done < job.pixels; done += width) {
        const size_t pixel = MIDGE_MIN(done, job.pixels - width);
        size_t channel = first;
        for (; channel + LANES <= end; channel += LANES)
            row_tile(taps, stride, width, LANES, &job, pixel, channel);
        if (width <= 4 && channel < end)
            row_tile(taps, stride, width, end % LANES, &job, pixel, channel);
    }
}

typedef void row_kernel(const midge_depthwise_row *job, size_t first, size_t end);

#define ROW_TILES(taps, stride, width)                                                             \
    static NOT_INLINE void row_##taps##_##stride##_##width(const midge_depthwise_row *job,         \
                                                           size_t first, size_t end) {             \
        if ((width) <= MAX_TILE_PIXELS)                                                            \
            row_tiles(taps, stride, MIDGE_MIN(width, MAX_TILE_PIXELS), *job, first, end);          \
    }

#define ROW_WIDTH(width)                                                                           \
    ROW_TILES(3, 1, width)                                                                         \
    ROW_TILES(3, 2, width)                                                                         \
    ROW_TILES(5, 1, width)                                                                         \
    ROW_TILES(5, 2, width)                                                                         \
    static const row_width width_##width = {                                                       \
        width, {{row_3_1_##width, row_3_2_##width}, {row_5_1_##width, row_5_2_##width}}};

typedef struct {
    size_t pixels;
    row_kernel *kernels[2][2]; // For 3 and 5 taps, and for strides of 1 and 2.
} row_width;

ROW_WIDTH(1)
ROW_WIDTH(4)
ROW_WIDTH(6)
ROW_WIDTH(7)
ROW_WIDTH(8)
ROW_WIDTH(12)
ROW_WIDTH(14)

// The width whose tiles take the least time. Under 8 pixels, a tile waits for its own sums.
static const row_width *best_width(size_t pixels, size_t most) {
    static const row_width *const widths[] = {&width_1, &width_4,  &width_6, &width_7,
                                              &width_8, &width_12, &width_14};
    const row_width *best = widths[0];
    size_t least = SIZE_MAX;
    UNROLLED
    for (size_t i = 1; i < MIDGE_COUNT(widths); i++) {
        const size_t width = widths[i]->pixels;
        const size_t cost = midge_divide_up(pixels, width) * (MIDGE_MAX(width, 6) + 3);
        if (width <= MIDGE_MIN(pixels, most) && cost < least) {
            least = cost;
            best = widths[i];
        }
    }
    return best;
}

static void depthwise_row(const midge_depthwise_row *job) {
    const size_t whole = job->channels - job->channels % LANES;
    const size_t taps = job->taps == 5, stride = job->stride - 1;
    if (whole)
        best_width(job->pixels, MAX_TILE_PIXELS)->kernels[taps][stride](job, 0, whole);
    if (whole < job->channels)
        best_width(job->pixels, 4)->kernels[taps][stride](job, whole, job->channels);
}

#endif
