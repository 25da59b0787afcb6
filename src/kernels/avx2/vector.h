// The vector operations of portable/vector.h, for AVX2 with FMA.

#ifndef MIDGE_KERNELS_AVX2_VECTOR_H
#define MIDGE_KERNELS_AVX2_VECTOR_H

#include <immintrin.h>

#include "kernels/generic/support.h"

#define LANES 8
#define PANEL_VECTORS 2
#define PANEL_COLUMNS 16
#define TILE_ROWS 6
#define NARROW_TILE_ROWS 8
#define X86(name) _mm256_##name

#ifndef DOT_DEPTH
#define INSTRUCTION_SET "avx2"
#define DOT_DEPTH 2
#endif

#include "kernels/generic/x86.h"

INLINE raw first_words(size_t bytes) {
    return (raw)((i32s){0, 4, 8, 12, 16, 20, 24, 28} < i32_splat((int32_t)bytes));
}

#if !defined(__clang__) && __GNUC__ < 10 // Older GCC lacks this intrinsic.
#define _mm256_zextsi128_si256(low) _mm256_inserti128_si256(_mm256_setzero_si256(), low, 0)
#endif

INLINE i32s load_part(const void *from, size_t bytes) {
    if (bytes == VECTOR_BYTES / 2)
        return (i32s)_mm256_zextsi128_si256(_mm_loadu_si128(from));
    if (bytes % MIDGE_WORD_BYTES == 0)
        return (i32s)_mm256_maskload_epi32(from, first_words(bytes));
    uint8_t part[VECTOR_BYTES] = {0};
    copy_short(part, from, bytes, VECTOR_BYTES);
    return i32_load(part);
}

// Copies through a buffer, because masked stores are slow on AMD's processors.
INLINE void store_part(void *to, i32s value, size_t bytes) {
    if (bytes == VECTOR_BYTES) {
        i32_store(to, value);
        return;
    }
    if (bytes == VECTOR_BYTES / 2) {
        _mm_storeu_si128(to, _mm256_castsi256_si128((raw)value));
        return;
    }
    uint8_t whole[VECTOR_BYTES];
    i32_store(whole, value);
    copy_short(to, whole, bytes, VECTOR_BYTES);
}

INLINE void store_quarter(void *to, i32s value, size_t quarter, size_t bytes) {
    const __m128i half =
        quarter < 2 ? _mm256_castsi256_si128((raw)value) : _mm256_extracti128_si256((raw)value, 1);
    const long long part = half[quarter % 2];
    copy_short(to, &part, bytes, sizeof part);
}

// These are F16C's instructions, which are in assembly so that no further compiler flag is needed.
#define HAS_FLOAT16_CASTS

INLINE f32s f32_from_float16(i32s halves) {
    f32s result;
    __asm__("vcvtph2ps {%1, %0|%0, %1}" : "=x"(result) : "x"(_mm256_castsi256_si128((raw)halves)));
    return result;
}

INLINE i32s f32_to_float16(f32s values) {
    __m128i result;
    __asm__("vcvtps2ph {$0, %1, %0|%0, %1, 0}" : "=x"(result) : "x"(values));
    return (i32s)_mm256_zextsi128_si256(result);
}

INLINE f32s f32_where_less(f32s a, f32s b, f32s then, f32s otherwise) {
    return _mm256_blendv_ps(otherwise, then, _mm256_cmp_ps(a, b, _CMP_LT_OQ));
}

INLINE f32s keep_nan(f32s a, f32s otherwise) {
    return _mm256_or_ps(_mm256_cmp_ps(a, a, _CMP_UNORD_Q), otherwise);
}

INLINE float f32_total(f32s a) {
    a += _mm256_permute2f128_ps(a, a, 1);
    a += _mm256_permute_ps(a, 0x4E);
    return a[0] + a[1];
}

INLINE float f32_greatest(f32s a) {
    a = f32_max(a, _mm256_permute2f128_ps(a, a, 1));
    a = f32_max(a, _mm256_permute_ps(a, 0x4E));
    return MIDGE_MAX(a[0], a[1]);
}

INLINE int32_t i32_total(i32s a) {
    a = i32_add(a, (i32s)_mm256_permute2x128_si256((raw)a, (raw)a, 1));
    a = i32_add(a, (i32s)_mm256_shuffle_epi32((raw)a, 0x4E));
    return i32_add(a, i32_odd_lanes(a))[0];
}

INLINE i32s i32_where_less(i32s a, i32s b, i32s then, i32s otherwise) {
    const i32s is_less = a < b;
    return (then & is_less) | (otherwise & ~is_less);
}

INLINE uint32_t i32_less_bits(i32s a, i32s b) {
    return (uint32_t)_mm256_movemask_ps((f32s)(a < b));
}

INLINE bool i32_any_negative(i32s a) {
    return _mm256_movemask_ps((f32s)a) != 0;
}

INLINE i32s i32_where_negative(i32s test, i32s then, i32s otherwise) {
    return (i32s)_mm256_blendv_ps((f32s)otherwise, (f32s)then, (f32s)test);
}

INLINE i32s i64_high_halves(i32s even, i32s odd) {
    return (i32s)_mm256_blend_epi32((raw)i32_odd_lanes(even), (raw)odd, 0xAA);
}

INLINE i32s load_widened(const void *from, size_t count) {
    return (i32s)_mm256_cvtepu8_epi32(count == LANES
                                          ? _mm_loadl_epi64(from)
                                          : _mm256_castsi256_si128((raw)load_part(from, count)));
}

INLINE i32s second_half(i32s bytes) {
    return (i32s)_mm256_castsi128_si256(_mm256_extracti128_si256((raw)bytes, 1));
}

INLINE i32s widen_int16s(i32s elements) {
    return (i32s)_mm256_cvtepi16_epi32(_mm256_castsi256_si128((raw)elements));
}

INLINE i32s widen_to_16(i32s bytes) {
    return (i32s)_mm256_cvtepu8_epi16(_mm256_castsi256_si128((raw)bytes));
}

INLINE i32s order_for_unpacking(i32s bytes) {
    return ON_INTEGERS(permutevar8x32_epi32, bytes, ((i32s){0, 2, 4, 6, 1, 3, 5, 7}));
}

INLINE i32s order_after_packing(i32s bytes) {
    return ON_INTEGERS(permutevar8x32_epi32, bytes, ((i32s){0, 4, 1, 5, 2, 6, 3, 7}));
}

INLINE i32s i64_unzip(i32s a) {
    return (i32s)_mm256_permute4x64_epi64((raw)a, 0xD8);
}

// One shuffle looks up 16 entries by the low four bits of each byte, and gives 0 where the top bit
// is set. So two shuffles serve a slice in each half of the table.
INLINE raw look_up_slice(i32s bytes, const uint8_t *slice) {
    const raw low = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)slice));
    const raw high = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(slice + 128)));
    return _mm256_shuffle_epi8(low, (raw)bytes) |
           _mm256_shuffle_epi8(high, (raw)bytes ^ _mm256_set1_epi8(INT8_MIN));
}

INLINE raw where_bit_is_set(i32s bytes, int bit, raw then, raw otherwise) {
    return _mm256_blendv_epi8(otherwise, then, _mm256_slli_epi16((raw)bytes, 7 - bit));
}

// Bits 4, 5 and 6 choose among the eight slices.
INLINE i32s look_up(i32s bytes, const uint8_t *table) {
    raw pairs[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++)
        pairs[i] = where_bit_is_set(bytes, 4, look_up_slice(bytes, table + 32 * i + 16),
                                    look_up_slice(bytes, table + 32 * i));
    return (i32s)where_bit_is_set(bytes, 6, where_bit_is_set(bytes, 5, pairs[3], pairs[2]),
                                  where_bit_is_set(bytes, 5, pairs[1], pairs[0]));
}

INLINE void transpose(i32s rows[LANES]) {
    transpose_quarters(rows);
    transpose_quarters(rows + 4);
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        const raw top = (raw)rows[i], bottom = (raw)rows[4 + i];
        rows[i] = (i32s)_mm256_permute2x128_si256(top, bottom, 0x20);
        rows[4 + i] = (i32s)_mm256_permute2x128_si256(top, bottom, 0x31);
    }
}

#include "kernels/generic/wide_rescaler.h"

#endif
