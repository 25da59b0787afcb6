// The vector operations that AVX2 and AVX-512 share. X86(name) is _mm256_name or _mm512_name.

#ifndef MIDGE_KERNELS_GENERIC_X86_H
#define MIDGE_KERNELS_GENERIC_X86_H

#include "kernels/generic/builtin_vectors.h"

typedef long long raw __attribute__((vector_size(VECTOR_BYTES)));

#define ON_INTEGERS(name, a, b) ((i32s)X86(name)((raw)(a), (raw)(b)))

// Floats ------------------------------------------------------------------------------------------

INLINE f32s f32_splat(float value) {
    return X86(set1_ps)(value);
}

INLINE f32s f32_add(f32s a, f32s b) {
    return a + b;
}

INLINE f32s f32_sub(f32s a, f32s b) {
    return a - b;
}

INLINE f32s f32_multiply(f32s a, f32s b) {
    return a * b;
}

INLINE f32s f32_sqrt(f32s a) {
    return X86(sqrt_ps)(a);
}

#define HAS_FLOOR

INLINE f32s f32_floor(f32s a) {
    return X86(floor_ps)(a);
}

INLINE f32s f32_multiply_add(f32s sum, f32s a, f32s b) {
    return X86(fmadd_ps)(a, b, sum);
}

INLINE f32s f32_min(f32s a, f32s b) {
    return X86(min_ps)(a, b);
}

INLINE f32s f32_max(f32s a, f32s b) {
    return X86(max_ps)(a, b);
}

// Gives NaN in the lanes where `a` is NaN, and `otherwise` in the rest.
INLINE f32s keep_nan(f32s a, f32s otherwise);

INLINE f32s f32_maximum(f32s a, f32s b) {
    return keep_nan(a, f32_max(a, b));
}

INLINE f32s f32_minimum(f32s a, f32s b) {
    return keep_nan(a, f32_min(a, b));
}

INLINE f32s f32_max_number(f32s a, f32s b) {
    return f32_max(a, b);
}

// Integers ----------------------------------------------------------------------------------------

INLINE i32s i32_splat(int32_t value) {
    return (i32s)X86(set1_epi32)(value);
}

INLINE i32s i32_min(i32s a, i32s b) {
    return ON_INTEGERS(min_epi32, a, b);
}

INLINE i32s i32_max(i32s a, i32s b) {
    return ON_INTEGERS(max_epi32, a, b);
}

// Copies each odd lane into the even lane before it.
INLINE i32s i32_odd_lanes(i32s a) {
    return (i32s)X86(movehdup_ps)((f32s)a);
}

INLINE i32s i64_splat(int64_t value) {
    return (i32s)((raw){0} + value);
}

INLINE i32s i64_add(i32s a, i32s b) {
    return ON_INTEGERS(add_epi64, a, b);
}

INLINE i32s i64_sub(i32s a, i32s b) {
    return ON_INTEGERS(sub_epi64, a, b);
}

INLINE i32s i64_multiply_even(i32s a, i32s b) {
    return ON_INTEGERS(mul_epi32, a, b);
}

INLINE i32s dot(i32s sum, i32s inputs, i32s weights) {
#ifdef DOT
    return (i32s)DOT((raw)sum, (raw)inputs, (raw)weights);
#else
    return i32_add(sum, ON_INTEGERS(madd_epi16, inputs, weights));
#endif
}

INLINE i32s load_row_word(const void *from) {
    return i32_splat(load_word(from));
}

INLINE i32s dot_row_word(i32s sum, i32s word, i32s weights) {
    return dot(sum, word, weights);
}

// Repeats four words across a vector, for the shuffles that work within each 128 bits.
INLINE i32s splat_four(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
#if LANES == 8
    return (i32s)(u32s){a, b, c, d, a, b, c, d};
#else
    return (i32s)(u32s){a, b, c, d, a, b, c, d, a, b, c, d, a, b, c, d};
#endif
}

INLINE i32s widen_pair(i32s bytes, size_t pair, uint8_t zero_point) {
    typedef int16_t i16s __attribute__((vector_size(VECTOR_BYTES)));
    const uint32_t first = pair ? 0x80038002 : 0x80018000, next = 0x40004; // 0x80 selects a zero.
    const i32s order = splat_four(first, first + next, first + 2 * next, first + 3 * next);
    return (i32s)((i16s)ON_INTEGERS(shuffle_epi8, bytes, order) - (int16_t)zero_point);
}

INLINE i32s in_register(i32s value) {
    __asm__("" : "+v"(value));
    return value;
}

// Bytes -------------------------------------------------------------------------------------------

INLINE i32s bytes_max(i32s a, i32s b) {
    return ON_INTEGERS(max_epu8, a, b);
}

INLINE i32s add_all_bytes(i32s sums, i32s bytes) {
    return i32_add(sums, ON_INTEGERS(sad_epu8, bytes, i32_splat(0)));
}

INLINE i32s bytes_min(i32s a, i32s b) {
    return ON_INTEGERS(min_epu8, a, b);
}

// Transposes the 4 by 4 words in each 128 bits of four rows.
INLINE void transpose_quarters(i32s *rows) {
    const i32s low[] = {ON_INTEGERS(unpacklo_epi32, rows[0], rows[1]),
                        ON_INTEGERS(unpacklo_epi32, rows[2], rows[3])};
    const i32s high[] = {ON_INTEGERS(unpackhi_epi32, rows[0], rows[1]),
                         ON_INTEGERS(unpackhi_epi32, rows[2], rows[3])};
    rows[0] = ON_INTEGERS(unpacklo_epi64, low[0], low[1]);
    rows[1] = ON_INTEGERS(unpackhi_epi64, low[0], low[1]);
    rows[2] = ON_INTEGERS(unpacklo_epi64, high[0], high[1]);
    rows[3] = ON_INTEGERS(unpackhi_epi64, high[0], high[1]);
}

// x86's unpack and pack instructions work within each 128 bits. These functions reorder groups of
// four bytes, so that the result is in order across the whole vector.
INLINE i32s order_for_unpacking(i32s bytes);
INLINE i32s order_after_packing(i32s bytes);

INLINE void interleave_vectors(const i32s *rows, i32s words[4]) {
    i32s bytes[4] = {{0}};
    UNROLLED
    for (size_t row = 0; row < DOT_DEPTH; row++)
        bytes[row * (4 / DOT_DEPTH)] = order_for_unpacking(rows[row]);
    const i32s low[] = {ON_INTEGERS(unpacklo_epi8, bytes[0], bytes[1]),
                        ON_INTEGERS(unpacklo_epi8, bytes[2], bytes[3])};
    const i32s high[] = {ON_INTEGERS(unpackhi_epi8, bytes[0], bytes[1]),
                         ON_INTEGERS(unpackhi_epi8, bytes[2], bytes[3])};
    words[0] = ON_INTEGERS(unpacklo_epi16, low[0], low[1]);
    words[1] = ON_INTEGERS(unpackhi_epi16, low[0], low[1]);
    words[2] = ON_INTEGERS(unpacklo_epi16, high[0], high[1]);
    words[3] = ON_INTEGERS(unpackhi_epi16, high[0], high[1]);
}

INLINE i32s zip_bytes(i32s a, i32s b, size_t half) {
    return half ? ON_INTEGERS(unpackhi_epi8, a, b) : ON_INTEGERS(unpacklo_epi8, a, b);
}

INLINE i32s i16_zip(i32s a, i32s b, size_t half) {
    return half ? ON_INTEGERS(unpackhi_epi16, a, b) : ON_INTEGERS(unpacklo_epi16, a, b);
}

// `narrow` within each 128 bits.
INLINE i32s pack_bytes(const i32s values[4], midge_q8 format) {
    const raw zero_point = X86(set1_epi16)(format.zero_point);
    const i32s first =
        ON_INTEGERS(adds_epi16, ON_INTEGERS(packs_epi32, values[0], values[1]), zero_point);
    const i32s second =
        ON_INTEGERS(adds_epi16, ON_INTEGERS(packs_epi32, values[2], values[3]), zero_point);
    i32s bytes = ON_INTEGERS(packus_epi16, first, second);
    bytes = bytes_max(bytes, (i32s)X86(set1_epi8)((char)format.min));
    bytes = bytes_min(bytes, (i32s)X86(set1_epi8)((char)format.max));
    return bytes ^ (i32s)X86(set1_epi8)((char)format.flip);
}

INLINE i32s narrow(const i32s values[4], midge_q8 format) {
    return order_after_packing(pack_bytes(values, format));
}

// Gathers the first 64 bits of every 128, followed by their second 64 bits.
INLINE i32s i64_unzip(i32s a);

INLINE i32s narrow_zipped(const i32s values[4], midge_q8 format) {
    const i32s bytes = pack_bytes(values, format);
    return DOT_DEPTH == 4 ? bytes : i64_unzip(bytes);
}

#endif
