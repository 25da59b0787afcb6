// The vector operations of portable/vector.h, for AVX-512 F, BW, DQ and VL.

#ifndef MIDGE_KERNELS_AVX512_VECTOR_H
#define MIDGE_KERNELS_AVX512_VECTOR_H

#include <immintrin.h>

#include "kernels/generic/support.h"

#define LANES 16
#define PANEL_VECTORS 4
#define PANEL_COLUMNS 64
#define TILE_ROWS 6
#define NARROW_TILE_ROWS 8
#define X86(name) _mm512_##name

#ifndef DOT_DEPTH
#define INSTRUCTION_SET "avx512"
#define DOT_DEPTH 2
#endif

#include "kernels/generic/x86.h"

INLINE __mmask64 first_bytes(size_t count) {
    return count < VECTOR_BYTES ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
}

INLINE i32s load_part(const void *from, size_t bytes) {
    return (i32s)_mm512_maskz_loadu_epi8(first_bytes(bytes), from);
}

INLINE void store_part(void *to, i32s value, size_t bytes) {
    _mm512_mask_storeu_epi8(to, first_bytes(bytes), (raw)value);
}

INLINE void store_quarter(void *to, i32s value, size_t quarter, size_t bytes) {
    const __m128i quarters[] = {
        _mm512_castsi512_si128((raw)value), _mm512_extracti32x4_epi32((raw)value, 1),
        _mm512_extracti32x4_epi32((raw)value, 2), _mm512_extracti32x4_epi32((raw)value, 3)};
    _mm_mask_storeu_epi8(to, (__mmask16)first_bytes(bytes), quarters[quarter]);
}

#define HAS_FLOAT16_CASTS

INLINE f32s f32_from_float16(i32s halves) {
    return _mm512_cvtph_ps(_mm512_castsi512_si256((raw)halves));
}

INLINE i32s f32_to_float16(f32s values) {
    const __m256i halves =
        _mm512_maskz_cvtps_ph((__mmask16)UINT16_MAX, values, _MM_FROUND_TO_NEAREST_INT);
    return (i32s)_mm512_castsi256_si512(halves);
}

INLINE f32s f32_where_less(f32s a, f32s b, f32s then, f32s otherwise) {
    return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(a, b, _CMP_LT_OQ), otherwise, then);
}

INLINE f32s keep_nan(f32s a, f32s otherwise) {
    return _mm512_mask_mov_ps(a, _mm512_cmp_ps_mask(a, a, _CMP_ORD_Q), otherwise);
}

INLINE float f32_total(f32s a) {
    return _mm512_reduce_add_ps(a);
}

INLINE float f32_greatest(f32s a) {
    return _mm512_reduce_max_ps(a);
}

INLINE i32s i32_where_less(i32s a, i32s b, i32s then, i32s otherwise) {
    return (i32s)_mm512_mask_blend_epi32(_mm512_cmplt_epi32_mask((raw)a, (raw)b), (raw)otherwise,
                                         (raw)then);
}

INLINE uint32_t i32_less_bits(i32s a, i32s b) {
    return _mm512_cmplt_epi32_mask((raw)a, (raw)b);
}

INLINE bool i32_any_negative(i32s a) {
    return _mm512_movepi32_mask((raw)a) != 0;
}

INLINE i32s i32_where_negative(i32s test, i32s then, i32s otherwise) {
    return (i32s)_mm512_mask_blend_epi32(_mm512_movepi32_mask((raw)test), (raw)otherwise,
                                         (raw)then);
}

INLINE int32_t i32_total(i32s a) {
    return _mm512_reduce_add_epi32((raw)a);
}

INLINE i32s i64_high_halves(i32s even, i32s odd) {
    return (i32s)_mm512_mask_movehdup_ps((f32s)odd, 0x5555, (f32s)even);
}

INLINE i32s load_widened(const void *from, size_t count) {
    return (i32s)_mm512_cvtepu8_epi32(
        count == LANES ? _mm_loadu_si128(from)
                       : _mm_maskz_loadu_epi8((__mmask16)first_bytes(count), from));
}

INLINE i32s second_half(i32s bytes) {
    return (i32s)_mm512_castsi256_si512(_mm512_extracti64x4_epi64((raw)bytes, 1));
}

INLINE i32s widen_int16s(i32s elements) {
    return (i32s)_mm512_cvtepi16_epi32(_mm512_castsi512_si256((raw)elements));
}

INLINE i32s widen_to_16(i32s bytes) {
    return (i32s)_mm512_cvtepu8_epi16(_mm512_castsi512_si256((raw)bytes));
}

INLINE i32s order_for_unpacking(i32s bytes) {
    const i32s transposed = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    return ON_INTEGERS(permutexvar_epi32, transposed, bytes);
}

INLINE i32s order_after_packing(i32s bytes) {
    return order_for_unpacking(bytes);
}

INLINE i32s i64_unzip(i32s a) {
    return ON_INTEGERS(permutexvar_epi64, ((raw){0, 2, 4, 6, 1, 3, 5, 7}), a);
}

// AVX-512 BW permutes 16-bit lanes, but not bytes. So this looks up one of the table's 128 pairs of
// entries, which fill four vectors, and then picks one byte of the pair.
INLINE i32s look_up_even_bytes(i32s bytes, const uint8_t *table) {
    const raw pairs = _mm512_srli_epi16((raw)bytes, 1);
    const raw low =
        _mm512_permutex2var_epi16((raw)i32_load(table), pairs, (raw)i32_load(table + 64));
    const raw high =
        _mm512_permutex2var_epi16((raw)i32_load(table + 128), pairs, (raw)i32_load(table + 192));
    const raw pair = _mm512_mask_blend_epi16(
        _mm512_test_epi16_mask((raw)bytes, _mm512_set1_epi16(128)), low, high);
    return (i32s)_mm512_mask_srli_epi16(
        pair, _mm512_test_epi16_mask((raw)bytes, _mm512_set1_epi16(1)), pair, 8);
}

INLINE i32s look_up(i32s bytes, const uint8_t *table) {
    const i32s odd = look_up_even_bytes((i32s)_mm512_srli_epi16((raw)bytes, 8), table);
    return (i32s)_mm512_mask_blend_epi8(0xAAAAAAAAAAAAAAAA, (raw)look_up_even_bytes(bytes, table),
                                        _mm512_slli_epi16((raw)odd, 8));
}

INLINE void transpose(i32s rows[LANES]) {
    UNROLLED
    for (size_t i = 0; i < LANES; i += 4)
        transpose_quarters(rows + i);
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        const raw a = (raw)rows[i], b = (raw)rows[4 + i], c = (raw)rows[8 + i],
                  d = (raw)rows[12 + i];
        const raw even_ab = _mm512_shuffle_i32x4(a, b, 0x88),
                  odd_ab = _mm512_shuffle_i32x4(a, b, 0xDD);
        const raw even_cd = _mm512_shuffle_i32x4(c, d, 0x88),
                  odd_cd = _mm512_shuffle_i32x4(c, d, 0xDD);
        rows[i] = (i32s)_mm512_shuffle_i32x4(even_ab, even_cd, 0x88);
        rows[4 + i] = (i32s)_mm512_shuffle_i32x4(odd_ab, odd_cd, 0x88);
        rows[8 + i] = (i32s)_mm512_shuffle_i32x4(even_ab, even_cd, 0xDD);
        rows[12 + i] = (i32s)_mm512_shuffle_i32x4(odd_ab, odd_cd, 0xDD);
    }
}

#include "kernels/generic/wide_rescaler.h"

#endif
