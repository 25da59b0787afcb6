// The operations of portable/long_lanes.h, for NEON.

#ifndef MIDGE_KERNELS_NEON_LONG_LANES_H
#define MIDGE_KERNELS_NEON_LONG_LANES_H

typedef struct {
    int64x2_t first;
    int64x2_t second;
} longs;

INLINE longs longs_from_halves(i32s low, i32s high) {
    const int32x4x2_t zipped = vzipq_s32(low, high);
    return (longs){vreinterpretq_s64_s32(zipped.val[0]), vreinterpretq_s64_s32(zipped.val[1])};
}

INLINE longs longs_multiply_add(longs sum, i32s a, i32s b) {
    return (longs){vmlal_s32(sum.first, vget_low_s32(a), vget_low_s32(b)),
                   vmlal_s32(sum.second, vget_high_s32(a), vget_high_s32(b))};
}

INLINE longs longs_multiply_add_256(longs sum, i32s a, i32s b) {
    const int64x2_t first = vmull_s32(vget_low_s32(a), vget_low_s32(b));
    const int64x2_t second = vmull_s32(vget_high_s32(a), vget_high_s32(b));
    return (longs){vaddq_s64(sum.first, vshlq_n_s64(first, 8)),
                   vaddq_s64(sum.second, vshlq_n_s64(second, 8))};
}

INLINE i32s longs_high_halves(longs a) {
    return vcombine_s32(vshrn_n_s64(a.first, 32), vshrn_n_s64(a.second, 32));
}

INLINE i32s add_halves(i32s sums, i32s halves) {
    return vpadalq_s16(sums, (int16x8_t)halves);
}

INLINE void store_clamped_16(int16_t *to, i32s values, size_t count, midge_q16 format) {
    const int16x4_t halves =
        vmin_s16(vmax_s16(vqmovn_s32(values), vdup_n_s16(format.min)), vdup_n_s16(format.max));
    copy_short(to, &halves, count * sizeof *to, sizeof halves);
}

INLINE i32s gather_neighbours(const int16_t *table, i32s indices) {
    return (i32s){load_word(table + indices[0]), load_word(table + indices[1]),
                  load_word(table + indices[2]), load_word(table + indices[3])};
}

#endif
