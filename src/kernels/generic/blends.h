// The kernels that resize images. They round as the reference steps do.

#ifndef MIDGE_KERNELS_GENERIC_BLENDS_H
#define MIDGE_KERNELS_GENERIC_BLENDS_H

#include "kernels/generic/elements.h"

// The input pixels around an output pixel, as corners[y][x].
typedef struct {
    const uint8_t *corners[2][2];
    midge_sample y;
    midge_sample x;
} cell;

// Corners 0 to 3 are top left, bottom left, top right and bottom right. The reference adds them in
// the same order.
INLINE f32s add_corner(f32s sum, const cell *around, size_t corner, f32s values) {
    const float down = around->y.weight.real, right = around->x.weight.real;
    const f32s weighted = f32_multiply(values, f32_splat(corner % 2 ? down : 1.0f - down));
    return f32_add(sum, f32_multiply(weighted, f32_splat(corner / 2 ? right : 1.0f - right)));
}

INLINE f32s weigh_floats(const cell *around, size_t first, size_t count) {
    f32s sum = f32_splat(-0.0f);
    UNROLLED
    for (size_t i = 0; i < 4; i++)
        sum = add_corner(sum, around, i,
                         f32_from_bits(load_bytes(around->corners[i % 2][i / 2] + first, count)));
    return sum;
}

INLINE void blend_floats(const cell *around, size_t first, size_t count, uint8_t *output) {
    f32s sum = weigh_floats(around, first, count);
    const i32s is_finite =
        i32_sub(f32_bits(f32_splat(FLT_MAX)), i32_and(f32_bits(sum), i32_splat(INT32_MAX)));
    if (i32_any_negative(is_finite)) {
        cell positive = *around;
        positive.y = midge_with_positive_weights(around->y);
        positive.x = midge_with_positive_weights(around->x);
        sum = f32_from_bits(i32_where_negative(
            is_finite, f32_bits(weigh_floats(&positive, first, count)), f32_bits(sum)));
    }
    store_bytes(output + first, f32_bits(sum), count);
}

INLINE i32s blend_unsigned(const cell *around, quarter part) {
    f32s sum = f32_splat(-0.0f);
    UNROLLED
    for (size_t i = 0; i < 4; i++)
        sum = add_corner(sum, around, i,
                         f32_from_i32(load_unsigned(around->corners[i % 2][i / 2], part, 0)));
    return i32_truncate(f32_add(sum, f32_splat(0.5f)));
}

INLINE i32s blend_signed(const cell *around, quarter part) {
    const int32_t down[] = {MIDGE_SAMPLE_ONE - around->y.weight.fixed, around->y.weight.fixed};
    const int32_t right[] = {MIDGE_SAMPLE_ONE - around->x.weight.fixed, around->x.weight.fixed};
    const int32_t one = MIDGE_SAMPLE_ONE * MIDGE_SAMPLE_ONE;
    i32s sum = i32_splat(INT8_MIN * one);
    UNROLLED
    for (size_t i = 0; i < 4; i++)
        sum = i32_add(sum, i32_multiply(load_unsigned(around->corners[i % 2][i / 2], part, 0x80),
                                        i32_splat(down[i % 2] * right[i / 2])));
    const i32s nudge = i32_add(i32_splat(one / 2), i32_shift_right(sum, i32_splat(31)));
    return i32_shift_right(i32_add(sum, nudge), i32_splat(2 * MIDGE_SAMPLE_BITS));
}

INLINE void blend_bytes(bool is_signed, const cell *around, size_t first, size_t count,
                        uint8_t *output) {
    i32s values[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        const quarter part = {first + quarter_of(count, i).first, quarter_of(count, i).count};
        values[i] = i32_splat(0);
        if (part.count)
            values[i] = is_signed ? blend_signed(around, part) : blend_unsigned(around, part);
    }
    const uint8_t flip = is_signed ? 0x80 : 0;
    store_bytes(output + first, narrow(values, (midge_q8){flip, flip, 0, UINT8_MAX}), count);
}

INLINE void blend_some(midge_blend_function function, const cell *around, size_t first,
                       size_t count, uint8_t *output) {
    if (function == MIDGE_BLEND_NEAREST)
        store_bytes(output + first, load_bytes(around->corners[0][0] + first, count), count);
    else if (function == MIDGE_BLEND_F32)
        blend_floats(around, first, count, output);
    else
        blend_bytes(function == MIDGE_BLEND_I8, around, first, count, output);
}

INLINE void blend(midge_blend_function function, const midge_blend job) {
    const uint8_t *top = job.image + (size_t)job.y.lower * job.row_bytes;
    const uint8_t *bottom = job.image + (size_t)job.y.upper * job.row_bytes;
    for (size_t pixel = 0; pixel < job.pixels; pixel++) {
        const midge_sample x = job.x[pixel];
        const size_t left = (size_t)x.lower * job.pixel_bytes,
                     right = (size_t)x.upper * job.pixel_bytes;
        const cell around = {
            {{top + left, top + right}, {bottom + left, bottom + right}}, job.y, x};
        uint8_t *output = job.output + pixel * job.pixel_bytes;
        FOR_PIECES(job.pixel_bytes, VECTOR_BYTES,
                   blend_some(function, &around, first, count, output));
    }
}

static void blend_nearest(const midge_blend *job) {
    blend(MIDGE_BLEND_NEAREST, *job);
}

static void blend_f32(const midge_blend *job) {
    blend(MIDGE_BLEND_F32, *job);
}

static void blend_u8(const midge_blend *job) {
    blend(MIDGE_BLEND_U8, *job);
}

static void blend_i8(const midge_blend *job) {
    blend(MIDGE_BLEND_I8, *job);
}

#endif
