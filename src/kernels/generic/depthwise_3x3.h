// The 3x3 depthwise convolution of kernels/windows.h. The words and the sums stay in registers.

#ifndef MIDGE_KERNELS_GENERIC_DEPTHWISE_3X3_H
#define MIDGE_KERNELS_GENERIC_DEPTHWISE_3X3_H

#include "kernels/windows.h"

enum {
    STRIP = LANES * DOT_DEPTH,    // A strip has DOT_DEPTH vectors of sums.
    ROWS_AT_ONCE = 4 / DOT_DEPTH, // Since narrow_zipped takes four vectors.
    PACKED_TAP_WORDS = DOT_DEPTH == 4 ? 3 : 6,
};

// The constants for one vector of sums.
typedef struct {
    i32s start;
    i32s
        rows[3]; // A word for each row of the window. With 16-bit elements, it lacks the third tap.
    i32s third_taps[2]; // Those of the top and middle rows, and then 0 and that of the bottom row.
    uint8_t rescaler[RESCALER_BYTES];
} filter_vector;

// The inputs of the three taps in one row.
typedef struct {
    i32s taps[3];
    i32s third_above; // The third tap's inputs in the row before.
} strip_row;

// The sums that still wait for their last two rows, and for their last row.
typedef struct {
    i32s after_top;
    i32s after_middle;
} open_sums;

INLINE void load_filter(const uint8_t *panel, filter_vector *filter) {
    const uint8_t *taps = panel + (size_t)HEADER_WORDS * VECTOR_BYTES;
    filter->start = i32_load(panel);
    UNROLLED
    for (size_t i = 0; i < RESCALER_BYTES; i += VECTOR_BYTES)
        i32_store(filter->rescaler + i, i32_load(panel + VECTOR_BYTES + i));
    UNROLLED
    for (size_t row = 0; row < 3; row++)
        filter->rows[row] = i32_load(taps + row * VECTOR_BYTES);
#if DOT_DEPTH == 2
    const uint8_t *third = taps + (size_t)3 * VECTOR_BYTES;
    filter->third_taps[0] =
        i32_add(i32_load(third), i32_shift_left(i32_load(third + VECTOR_BYTES), i32_splat(16)));
    filter->third_taps[1] =
        i32_shift_left(i32_load(third + (size_t)2 * VECTOR_BYTES), i32_splat(16));
#endif
}

// Adds the products of input row `row`, as row `y` of the window, to vector `vector` of the sums.
INLINE i32s add_window_row(i32s sums, const strip_row *row, size_t y, size_t vector,
                           const filter_vector *filter) {
#if DOT_DEPTH == 4
    // The fourth byte of a word has the weight 0.
    const i32s word = i16_zip(zip_bytes(row->taps[0], row->taps[1], vector / 2),
                              zip_bytes(row->taps[2], row->taps[2], vector / 2), vector % 2);
    return dot(sums, word, filter->rows[y]);
#else
    // Pairing the third taps of two rows makes five products, where three rows would take six.
    sums = dot(sums, i16_zip(row->taps[0], row->taps[1], vector), filter->rows[y]);
    return y == 0 ? sums
                  : dot(sums, i16_zip(row->third_above, row->taps[2], vector),
                        filter->third_taps[y - 1]);
#endif
}

INLINE strip_row next_row(const midge_depthwise_3x3 *job, const uint8_t *input,
                          const strip_row *above) {
    return (strip_row){{i32_load(input + job->tap_offsets[0]),
                        i32_load(input + job->tap_offsets[1]),
                        i32_load(input + job->tap_offsets[2])},
                       above->taps[2]};
}

// Takes the next `stride` input rows, and returns the sums that they complete.
INLINE i32s advance_sums(size_t stride, open_sums *open, const strip_row *rows, size_t vector,
                         const filter_vector *filter) {
    const strip_row *last = &rows[stride - 1];
    const i32s middle = add_window_row(open->after_top, rows, 1, vector, filter);
    const i32s complete =
        add_window_row(stride == 1 ? open->after_middle : middle, last, 2, vector, filter);
    *open = (open_sums){add_window_row(filter->start, last, 0, vector, filter), middle};
    return complete;
}

// Stores the first `count` bytes of output row `row`, which is all of `bytes` or half of it.
INLINE void store_strip(uint8_t *to, i32s bytes, size_t row, size_t count) {
    if (row)
        bytes = second_half(bytes);
    if (count == STRIP)
        store_bytes(to, bytes, STRIP);
    else
        store_part(to, bytes, count % STRIP);
}

// Computes `count` elements of every output row, from element `first` on.
INLINE void follow_strip(size_t stride, midge_rescaling rescaling, const midge_depthwise_3x3 *job,
                         const filter_vector *filters, size_t first, size_t count) {
    const uint8_t *input = job->input + first * ELEMENT_BYTES;
    strip_row row = {{i32_splat(0)}};
    open_sums open[DOT_DEPTH];
    row = next_row(job, input, &row);
    UNROLLED
    for (size_t i = 0; i < DOT_DEPTH; i++) {
        const i32s top = add_window_row(filters[i].start, &row, 0, i, &filters[i]);
        open[i] = (open_sums){top, top};
    }
    if (stride == 1) {
        row = next_row(job, input += job->input_stride, &row);
        UNROLLED
        for (size_t i = 0; i < DOT_DEPTH; i++)
            advance_sums(1, &open[i], &row, i, &filters[i]);
    }

    for (size_t y = 0; y < job->rows; y += ROWS_AT_ONCE) {
        strip_row rows[2 * ROWS_AT_ONCE];
        UNROLLED
        for (size_t i = 0; i < ROWS_AT_ONCE * stride; i++) {
            if (i < stride || y + 1 < job->rows)
                input += job->input_stride;
            rows[i] = row = next_row(job, input, &row);
        }
        i32s values[4];
        UNROLLED
        for (size_t i = 0; i < DOT_DEPTH; i++) {
            UNROLLED
            for (size_t j = 0; j < ROWS_AT_ONCE; j++)
                values[j * DOT_DEPTH + i] =
                    rescale(advance_sums(stride, &open[i], rows + j * stride, i, &filters[i]),
                            filters[i].rescaler, rescaling);
        }
        const i32s bytes = narrow_zipped(values, job->epilogue.format);
        UNROLLED
        for (size_t j = 0; j < ROWS_AT_ONCE; j++) {
            if (j == 0 || y + j < job->rows)
                store_strip(job->output + (y + j) * job->output_stride + first, bytes, j, count);
        }
    }
}

INLINE void follow_strips(size_t stride, midge_rescaling rescaling, const midge_depthwise_3x3 job) {
    const size_t panel_size = (size_t)(HEADER_WORDS + PACKED_TAP_WORDS) * VECTOR_BYTES;
    for (size_t column = 0; column < MIDGE_MIN(job.columns, job.row_length); column += STRIP) {
        filter_vector filters[DOT_DEPTH];
        UNROLLED
        for (size_t i = 0; i < DOT_DEPTH; i++)
            load_filter(job.weights + (column / LANES + i) * panel_size, &filters[i]);
        for (size_t first = column; first < job.row_length; first += job.columns)
            follow_strip(stride, rescaling, &job, filters, first,
                         MIDGE_MIN(job.row_length - first, STRIP));
    }
}

#define DEPTHWISE_3X3(name, rescaling)                                                             \
    static NOT_INLINE void name##_1(const midge_depthwise_3x3 *job) {                              \
        follow_strips(1, rescaling, *job);                                                         \
    }                                                                                              \
    static NOT_INLINE void name##_2(const midge_depthwise_3x3 *job) {                              \
        follow_strips(2, rescaling, *job);                                                         \
    }

DEPTHWISE_3X3(strips_rectified, MIDGE_RESCALE_RECTIFIED)
DEPTHWISE_3X3(strips_signed, MIDGE_RESCALE_SIGNED)
DEPTHWISE_3X3(strips_general, MIDGE_RESCALE_GENERAL)

static void depthwise_3x3(const midge_depthwise_3x3 *job) {
    static void (*const kernels[][2])(const midge_depthwise_3x3 *) = {
        [MIDGE_RESCALE_RECTIFIED] = {strips_rectified_1, strips_rectified_2},
        [MIDGE_RESCALE_SIGNED] = {strips_signed_1, strips_signed_2},
        [MIDGE_RESCALE_GENERAL] = {strips_general_1, strips_general_2},
    };
    kernels[job->epilogue.rescaling][job->stride - 1](job);
}

#endif
