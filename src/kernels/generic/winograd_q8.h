// Winograd's F(2, 3) and F(4, 3) for integers. Patches have 16-bit elements, and sums have 32 bits.

#ifndef MIDGE_KERNELS_GENERIC_WINOGRAD_Q8_H
#define MIDGE_KERNELS_GENERIC_WINOGRAD_Q8_H

#include <math.h>

#include "kernels/winograd.h"

enum { MAX_BLOCK = 4 };

INLINE void spread_line(size_t size, const i32s *d, i32s *result) {
    const i32s even = i16_sub(d[0], d[2]), odd = i16_sub(d[3], d[1]);
    if (size == 2) {
        result[0] = even;
        result[1] = i16_add(d[1], d[2]);
        result[2] = i16_sub(d[2], d[1]);
        result[3] = odd;
        return;
    }
    const i32s even_for_1 = i16_sub(d[4], i16_shift_left(d[2], 2)),
               odd_for_1 = i16_sub(d[3], i16_shift_left(d[1], 2));
    const i32s even_for_2 = i16_sub(d[4], d[2]), odd_for_2 = i16_add(odd, odd);
    result[0] = i16_add(i16_shift_left(even, 2), even_for_2);
    result[1] = i16_add(even_for_1, odd_for_1);
    result[2] = i16_sub(even_for_1, odd_for_1);
    result[3] = i16_add(even_for_2, odd_for_2);
    result[4] = i16_sub(even_for_2, odd_for_2);
    result[5] = i16_sub(i16_sub(d[5], d[3]), i16_shift_left(odd, 2));
}

INLINE i32s times_4(i32s a) {
    return i32_shift_left(a, i32_splat(2));
}

// To fit 16 bits, F(4, 3)'s filters have a quarter of their value at infinity. This makes up for
// it.
INLINE void gather_line(size_t size, const i32s *m, i32s *result) {
    const i32s even = i32_add(m[1], m[2]), odd = i32_sub(m[1], m[2]);
    if (size == 2) {
        result[0] = i32_add(even, m[0]);
        result[1] = i32_add(odd, m[3]);
        return;
    }
    const i32s sum = i32_add(m[3], m[4]), difference = i32_sub(m[3], m[4]),
               twice = i32_add(difference, difference);
    result[0] = i32_add(i32_add(even, m[0]), sum);
    result[1] = i32_add(odd, twice);
    result[2] = i32_add(even, times_4(sum));
    result[3] = i32_add(odd, times_4(i32_add(twice, m[5])));
}

// Adding a constant to a patch changes only plane (1, 1), by 4 or 36 times as much.
INLINE i32s centred(size_t size, i32s plane) {
    return i16_sub(plane, i32_splat((size == 2 ? 4 : 36) * MIDGE_WINOGRAD_CENTRE * 0x10001));
}

INLINE void store_output(size_t size, uint8_t *to, i32s sums, i32s bias, size_t count,
                         midge_range range) {
    enum { INVERSE_OF_9 = 0x38E38E39 };
    sums = size == 2 ? i32_shift_right(sums, i32_splat(2))
                     : i32_shift_right(i32_multiply(sums, i32_splat(INVERSE_OF_9)), i32_splat(6));
    store_sums(to, i32_add(sums, bias), count, range);
}

#include "kernels/generic/winograd.h"

static void patches_to_planes(const midge_winograd *job) {
    if (job->block == 2)
        spread_patches(2, *job);
    else
        spread_patches(4, *job);
}

// The sums of a few whole blocks wait in the L1 cache, and are then finished row by row.
INLINE void gather_blocks(size_t size, const midge_winograd *job) {
    enum { WAITING_WIDTH = PANEL_COLUMNS > 32 ? 16 : 32 };
    _Alignas(VECTOR_BYTES) uint8_t sums[MAX_BLOCK][WAITING_WIDTH * PANEL_VECTORS * VECTOR_BYTES];
    midge_winograd one = *job;
    one.pixel_stride = plane_row_bytes(job);
    one.row_stride = sizeof sums[0];
    epilogue_job part = {.columns = job->channels,
                         .rescalers = job->panel + one.pixel_stride,
                         .rescaler_stride = RESCALER_BYTES,
                         .formats = job->input_format,
                         .output_stride = job->pixel_stride};
    for (size_t y = 0; y < job->height; y += size) {
        for (size_t x = 0; x < job->width; x += WAITING_WIDTH) {
            part.rows = MIDGE_MIN(job->width - x, WAITING_WIDTH);
            for (size_t pixel = 0; pixel < part.rows; pixel += size, one.from += one.pixel_stride) {
                one.to = (uint8_t *)sums + pixel * one.pixel_stride;
                for (size_t first = 0; first < one.channels; first += LANES)
                    gather_block(size, &one, size, size, first, LANES);
            }
            for (size_t row = 0; row < MIDGE_MIN(job->height - y, size); row++) {
                part.sums = sums[row];
                part.output = job->to + (y + row) * job->row_stride + x * job->pixel_stride;
                finish(&part, &job->epilogue);
            }
        }
    }
}

static void planes_to_blocks(const midge_winograd *job) {
    if (job->block == 2)
        gather_blocks(2, job);
    else
        gather_blocks(4, job);
}

static const midge_winograd_kernels winograd_kernels = {
    patches_to_planes, multiply_planes, planes_to_blocks, KERNEL_NAME("winograd_q8")};

#endif
