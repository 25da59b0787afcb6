// The kernels that resize images bilinearly, first across each input row and then down between two
// of the results. They round as the reference steps do.

#ifndef MIDGE_KERNELS_GENERIC_BILINEAR_H
#define MIDGE_KERNELS_GENERIC_BILINEAR_H

#include <float.h>

#include "kernels/copies.h"
#include "kernels/generic/tails.h"

// Across ------------------------------------------------------------------------------------------

// float32 and uint8 are defined by the order of their operations, which starts with the vertical
// weight. So their two halves just keep the left and the right inputs as floats.
INLINE void blend_channels(midge_bilinear_type type, const uint8_t *row, midge_sample x,
                           size_t channel, size_t count, int32_t *to, int32_t *second_to) {
    const size_t size = type == MIDGE_BILINEAR_F32 ? sizeof(float) : 1;
    const uint8_t *left = row + x.lower + channel * size, *right = row + x.upper + channel * size;
    if (type == MIDGE_BILINEAR_F32) {
        memcpy(to + channel, left, count * size);
        memcpy(second_to + channel, right, count * size);
        return;
    }
    i32s result, second = i32_splat(0);
    if (type == MIDGE_BILINEAR_U8) {
        result = f32_bits(f32_from_i32(load_widened(left, count)));
        second = f32_bits(f32_from_i32(load_widened(right, count)));
    } else {
        const i32s pairs = i32_xor(load_widened(left, count),
                                   i32_shift_left(load_widened(right, count), i32_splat(16)));
        const int32_t weights = MIDGE_SAMPLE_ONE - x.weight.fixed + (x.weight.fixed << 16);
        result = dot(i32_splat(INT8_MIN * MIDGE_SAMPLE_ONE), i32_xor(pairs, i32_splat(0x800080)),
                     i32_splat(weights));
    }
    // What this stores past the pixel is overwritten by the next one.
    const size_t bytes = count == LANES ? VECTOR_BYTES : 4 * sizeof *to;
    memcpy(to + channel, &result, bytes);
    if (type == MIDGE_BILINEAR_U8)
        memcpy(second_to + channel, &second, bytes);
}

INLINE void blend_across(midge_bilinear_type type, const midge_bilinear job, const uint8_t *row,
                         size_t bytes, midge_blended_row *blended) {
    const size_t size = type == MIDGE_BILINEAR_F32 ? sizeof(float) : 1;
    int32_t *to = blended->halves[0], *second = blended->halves[1];
    for (size_t i = 0; i < job.pixels; i++, to += job.channels, second += job.channels) {
        const midge_sample x = job.x[i];
        if (job.channels < 4) {
            if ((size_t)x.upper + 4 * size <= bytes)
                blend_channels(type, row, x, 0, 4, to, second);
            else
                blend_channels(type, row, x, 0, job.channels, to, second);
        } else if (job.channels < LANES) {
            FOR_OVERLAPPING_PIECES(job.channels, 4,
                                   blend_channels(type, row, x, first, 4, to, second))
        } else {
            FOR_OVERLAPPING_PIECES(job.channels, LANES,
                                   blend_channels(type, row, x, first, LANES, to, second))
        }
    }
}

// Whether pixels of floats fill vectors well enough to be blended where they are.
INLINE bool fills_vectors(size_t channels) {
    return channels % LANES == 0 || channels > (size_t)2 * LANES;
}

static void across_f32(const midge_bilinear *job, const uint8_t *row, size_t bytes,
                       midge_blended_row *blended) {
    if (fills_vectors(job->channels))
        blended->untouched = row;
    else
        blend_across(MIDGE_BILINEAR_F32, *job, row, bytes, blended);
}

static void across_u8(const midge_bilinear *job, const uint8_t *row, size_t bytes,
                      midge_blended_row *blended) {
    blend_across(MIDGE_BILINEAR_U8, *job, row, bytes, blended);
}

static void across_i8(const midge_bilinear *job, const uint8_t *row, size_t bytes,
                      midge_blended_row *blended) {
    blend_across(MIDGE_BILINEAR_I8, *job, row, bytes, blended);
}

// int16 needs 64 bits, so its loops are plain C.
static void across_i16(const midge_bilinear *job, const uint8_t *row, size_t bytes,
                       midge_blended_row *blended) {
    (void)bytes;
    const size_t channels = job->channels;
    for (size_t pixel = 0; pixel < job->pixels; pixel++) {
        const midge_sample x = job->x[pixel];
        const int16_t *left = (const void *)(row + x.lower), *right = (const void *)(row + x.upper);
        for (size_t i = 0; i < channels; i++)
            blended->wide[pixel * channels + i] = (int64_t)left[i] * MIDGE_FINE_SAMPLE_ONE +
                                                  (int64_t)(right[i] - left[i]) * x.weight.fixed;
    }
}

// Down --------------------------------------------------------------------------------------------

INLINE f32s load_blended(const midge_blended_row *row, size_t half, size_t first) {
    return f32_from_bits(i32_load(row->halves[half] + first));
}

// The corners are top left, bottom left, top right and bottom right.
INLINE f32s weigh_corners(const f32s corners[4], float down, f32s right) {
    f32s sum = f32_splat(-0.0f);
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        const f32s weighted = f32_multiply(corners[i], f32_splat(i % 2 ? down : 1.0f - down));
        sum = f32_add(sum, f32_multiply(weighted, i / 2 ? right : f32_sub(f32_splat(1.0f), right)));
    }
    return sum;
}

// Negative in the lanes that are not finite.
INLINE i32s finiteness(f32s x) {
    return i32_sub(f32_bits(f32_splat(FLT_MAX)), i32_and(f32_bits(x), i32_splat(INT32_MAX)));
}

// The horizontal weights of `count` elements from `first`, by midge_with_positive_weights.
static NOT_INLINE void find_positive_weights(const midge_bilinear *job, size_t first, size_t count,
                                             float weights[LANES]) {
    for (size_t i = 0; i < LANES; i++)
        weights[i] =
            midge_with_positive_weights(job->x[(first + i % count) / job->channels]).weight.real;
}

INLINE void blend_floats(const midge_bilinear *job, const f32s corners[4], midge_sample y,
                         f32s right, size_t first, size_t count, uint8_t *output) {
    f32s sum = weigh_corners(corners, y.weight.real, right);
    if (i32_any_negative(finiteness(sum))) {
        float weights[LANES];
        find_positive_weights(job, first, count, weights);
        const f32s again = weigh_corners(corners, midge_with_positive_weights(y).weight.real,
                                         load_floats(weights, LANES));
        sum = f32_from_bits(i32_where_negative(finiteness(sum), f32_bits(again), f32_bits(sum)));
    }
    store_floats(output + first * sizeof(float), sum, count);
}

#define BLENDED_CORNERS(top, bottom, first)                                                        \
    ((const f32s[]){load_blended(top, 0, first), load_blended(bottom, 0, first),                   \
                    load_blended(top, 1, first), load_blended(bottom, 1, first)})

INLINE void blend_in_place(const midge_bilinear *job, const uint8_t *top, const uint8_t *bottom,
                           midge_sample x, midge_sample y, size_t start, size_t channel,
                           uint8_t *output) {
    top += channel * sizeof(float);
    bottom += channel * sizeof(float);
    const f32s corners[] = {load_floats(top + x.lower, LANES), load_floats(bottom + x.lower, LANES),
                            load_floats(top + x.upper, LANES),
                            load_floats(bottom + x.upper, LANES)};
    blend_floats(job, corners, y, f32_splat(x.weight.real), start + channel, LANES, output);
}

static void down_f32(const midge_bilinear *job, const midge_blended_row *top,
                     const midge_blended_row *bottom, midge_sample y, uint8_t *output) {
    const size_t channels = job->channels, length = job->pixels * channels;
    if (!fills_vectors(channels)) {
        const float *weights = job->weights;
        FOR_PIECES(length, LANES,
                   blend_floats(job, BLENDED_CORNERS(top, bottom, first), y,
                                load_floats(weights + first, LANES), first, count, output));
        return;
    }
    const uint8_t *above = top->untouched, *below = bottom->untouched;
    for (size_t pixel = 0; pixel < job->pixels; pixel++) {
        const midge_sample x = job->x[pixel];
        FOR_OVERLAPPING_PIECES(
            channels, LANES,
            blend_in_place(job, above, below, x, y, pixel * channels, first, output))
    }
}

INLINE i32s blend_unsigned(const float *weights, const midge_blended_row *top,
                           const midge_blended_row *bottom, float down, size_t first) {
    const f32s sum = weigh_corners(BLENDED_CORNERS(top, bottom, first), down,
                                   load_floats(weights + first, LANES));
    return i32_truncate(f32_add(sum, f32_splat(0.5f)));
}

// Ties round away from zero.
INLINE i32s blend_signed(const midge_blended_row *top, const midge_blended_row *bottom,
                         int32_t down, size_t first) {
    const i32s above = i32_load(top->halves[0] + first),
               below = i32_load(bottom->halves[0] + first);
    const i32s sum = i32_add(i32_shift_left(above, i32_splat(MIDGE_SAMPLE_BITS)),
                             i32_multiply(i32_sub(below, above), i32_splat(down)));
    const i32s nudge = i32_add(i32_splat(MIDGE_SAMPLE_ONE * MIDGE_SAMPLE_ONE / 2),
                               i32_shift_right(sum, i32_splat(31)));
    return i32_shift_right(i32_add(sum, nudge), i32_splat(2 * MIDGE_SAMPLE_BITS));
}

INLINE i32s blend_bytes(const float *weights, const midge_blended_row *top,
                        const midge_blended_row *bottom, midge_sample y, size_t first, size_t count,
                        uint8_t flip) {
    i32s values[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        const size_t at = first + i * LANES;
        values[i] = i * LANES >= count ? i32_splat(0)
                    : flip             ? blend_signed(top, bottom, y.weight.fixed, at)
                                       : blend_unsigned(weights, top, bottom, y.weight.real, at);
    }
    return narrow(values, (midge_q8){flip, flip, 0, UINT8_MAX});
}

INLINE void down_bytes(const midge_bilinear job, const midge_blended_row *top,
                       const midge_blended_row *bottom, midge_sample y, uint8_t *output,
                       uint8_t flip) {
    FOR_PIECES(job.pixels * job.channels, VECTOR_BYTES,
               store_bytes(output + first,
                           blend_bytes(job.weights, top, bottom, y, first, count, flip), count));
}

static void down_u8(const midge_bilinear *job, const midge_blended_row *top,
                    const midge_blended_row *bottom, midge_sample y, uint8_t *output) {
    down_bytes(*job, top, bottom, y, output, 0);
}

static void down_i8(const midge_bilinear *job, const midge_blended_row *top,
                    const midge_blended_row *bottom, midge_sample y, uint8_t *output) {
    down_bytes(*job, top, bottom, y, output, 0x80);
}

static void down_i16(const midge_bilinear *job, const midge_blended_row *top,
                     const midge_blended_row *bottom, midge_sample y, uint8_t *output) {
    enum { BITS = 2 * MIDGE_FINE_SAMPLE_BITS };
    const size_t length = job->pixels * job->channels;
    for (size_t i = 0; i < length; i++) {
        const int64_t sum = top->wide[i] * MIDGE_FINE_SAMPLE_ONE +
                            (bottom->wide[i] - top->wide[i]) * y.weight.fixed;
        ((int16_t *)output)[i] = (int16_t)((sum + ((int64_t)1 << (BITS - 1)) - (sum < 0)) >> BITS);
    }
}

#endif
