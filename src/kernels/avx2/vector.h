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

INLINE i32s load_part(const void *from, size_t bytes) {
    if (bytes == LANES)
        return (i32s)_mm256_zextsi128_si256(_mm_loadl_epi64(from));
    if (bytes == VECTOR_BYTES / 2)
        return (i32s)_mm256_zextsi128_si256(_mm_loadu_si128(from));
    if (bytes == VECTOR_BYTES)
        return i32_load(from);
    uint8_t part[VECTOR_BYTES] = {0};
    copy_short(part, from, bytes, VECTOR_BYTES);
    return i32_load(part);
}

INLINE void store_part(void *to, i32s value, size_t bytes) {
    if (bytes == VECTOR_BYTES) {
        i32_store(to, value);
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

INLINE i32s i32_where_negative(i32s test, i32s then, i32s otherwise) {
    return (i32s)_mm256_blendv_ps((f32s)otherwise, (f32s)then, (f32s)test);
}

INLINE i32s i64_high_halves(i32s even, i32s odd) {
    return (i32s)_mm256_blend_epi32((raw)i32_odd_lanes(even), (raw)odd, 0xAA);
}

INLINE i32s widen_to_32(i32s bytes) {
    return (i32s)_mm256_cvtepu8_epi32(_mm256_castsi256_si128((raw)bytes));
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

#include "kernels/generic/wide_rescaler.h"

#endif
