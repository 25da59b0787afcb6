// The vector operations of portable/vector.h, for WebAssembly's SIMD128. None is a relaxed one, so
// even floats have the same bits on every machine.

#ifndef MIDGE_KERNELS_SIMD128_VECTOR_H
#define MIDGE_KERNELS_SIMD128_VECTOR_H

#include <wasm_simd128.h>

#include "kernels/generic/support.h"

// The tiles fit the 16 registers that an x86-64 host has.
#define INSTRUCTION_SET "simd128"
#define LANES 4
#define PANEL_VECTORS 2
#define PANEL_COLUMNS 8
#define TILE_ROWS 4
#define NARROW_TILE_ROWS 4
#define DOT_DEPTH 2

#include "kernels/generic/builtin_vectors.h"

#include "kernels/generic/short_vectors.h"

INLINE i32s load_row_word(const void *from) {
    return wasm_v128_load32_splat(from);
}

// Floats ------------------------------------------------------------------------------------------

INLINE f32s f32_splat(float value) {
    return (f32s)wasm_f32x4_splat(value);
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
    return (f32s)wasm_f32x4_sqrt((i32s)a);
}

INLINE f32s f32_multiply_add(f32s sum, f32s a, f32s b) {
    return sum + a * b;
}

// The pseudo-minimum and pseudo-maximum give their first operand if either is NaN.
INLINE f32s f32_min(f32s a, f32s b) {
    return (f32s)wasm_f32x4_pmin((i32s)b, (i32s)a);
}

INLINE f32s f32_max(f32s a, f32s b) {
    return (f32s)wasm_f32x4_pmax((i32s)b, (i32s)a);
}

INLINE f32s f32_max_number(f32s a, f32s b) {
    return f32_max(a, b);
}

INLINE f32s f32_maximum(f32s a, f32s b) {
    return (f32s)wasm_f32x4_max((i32s)a, (i32s)b);
}

INLINE f32s f32_minimum(f32s a, f32s b) {
    return (f32s)wasm_f32x4_min((i32s)a, (i32s)b);
}

INLINE f32s f32_where_less(f32s a, f32s b, f32s then, f32s otherwise) {
    return (f32s)wasm_v128_bitselect((i32s)then, (i32s)otherwise, a < b);
}

#define HAS_FLOOR
INLINE f32s f32_floor(f32s a) {
    return (f32s)wasm_f32x4_floor((i32s)a);
}

INLINE float f32_total(f32s a) {
    return (a[0] + a[1]) + (a[2] + a[3]);
}

INLINE float f32_greatest(f32s a) {
    return MIDGE_MAX(MIDGE_MAX(a[0], a[1]), MIDGE_MAX(a[2], a[3]));
}

// Integers ----------------------------------------------------------------------------------------

INLINE i32s i32_splat(int32_t value) {
    return wasm_i32x4_splat(value);
}

INLINE i32s i32_min(i32s a, i32s b) {
    return wasm_i32x4_min(a, b);
}

INLINE i32s i32_max(i32s a, i32s b) {
    return wasm_i32x4_max(a, b);
}

INLINE i32s i32_where_less(i32s a, i32s b, i32s then, i32s otherwise) {
    return wasm_v128_bitselect(then, otherwise, a < b);
}

INLINE i32s i32_where_negative(i32s test, i32s then, i32s otherwise) {
    return wasm_v128_bitselect(then, otherwise, test >> 31);
}

INLINE bool i32_any_negative(i32s a) {
    return wasm_i32x4_bitmask(a) != 0;
}

INLINE uint32_t i32_less_bits(i32s a, i32s b) {
    return wasm_i32x4_bitmask(a < b);
}

INLINE int32_t i32_total(i32s a) {
    const i32s pairs = i32_add(a, wasm_i32x4_shuffle(a, a, 2, 3, 0, 1));
    return i32_add(pairs, wasm_i32x4_shuffle(pairs, pairs, 1, 0, 3, 2))[0];
}

INLINE i32s i32_zip(i32s a, i32s b, size_t half) {
    return half ? wasm_i32x4_shuffle(a, b, 2, 6, 3, 7) : wasm_i32x4_shuffle(a, b, 0, 4, 1, 5);
}

INLINE void transpose(i32s rows[LANES]) {
    const i32s before[LANES] = {rows[0], rows[1], rows[2], rows[3]};
    UNROLLED
    for (size_t row = 0; row < LANES; row++)
        rows[row] = i32_zip(i32_zip(before[0], before[2], row / 2),
                            i32_zip(before[1], before[3], row / 2), row % 2);
}

INLINE i32s i16_zip(i32s a, i32s b, size_t half) {
    return half ? wasm_i16x8_shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15)
                : wasm_i16x8_shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
}

INLINE i32s dot(i32s sum, i32s inputs, i32s weights) {
    return i32_add(sum, wasm_i32x4_dot_i16x8(inputs, weights));
}

INLINE i32s dot_row_word(i32s sum, i32s word, i32s weights) {
    return dot(sum, word, weights);
}

INLINE i32s widen_pair(i32s bytes, size_t pair, uint8_t zero_point) {
    const uint32_t first = pair ? 0x80038002 : 0x80018000, next = 0x40004; // 0x80 selects a zero.
    const u32s order = {first, first + next, first + 2 * next, first + 3 * next};
    return i16_sub(wasm_i8x16_swizzle(bytes, (i32s)order), wasm_i16x8_splat(zero_point));
}

// The host's compiler assigns the registers, so there is nothing to ask of this one.
INLINE i32s in_register(i32s value) {
    return value;
}

// Bytes -------------------------------------------------------------------------------------------

INLINE i32s bytes_min(i32s a, i32s b) {
    return wasm_u8x16_min(a, b);
}

INLINE i32s bytes_max(i32s a, i32s b) {
    return wasm_u8x16_max(a, b);
}

// Swizzling sixteen parts of the table takes longer than this.
INLINE i32s look_up(i32s bytes, const uint8_t *table) {
    typedef uint8_t u8s __attribute__((vector_size(VECTOR_BYTES)));
    u8s entries = (u8s)bytes;
    UNROLLED
    for (size_t i = 0; i < VECTOR_BYTES; i++)
        entries[i] = table[((u8s)bytes)[i]];
    return (i32s)entries;
}

INLINE i32s second_half(i32s bytes) {
    return wasm_i64x2_shuffle(bytes, bytes, 1, 1);
}

INLINE i32s add_all_bytes(i32s sums, i32s bytes) {
    return i32_add(sums, wasm_i32x4_extadd_pairwise_i16x8(wasm_u16x8_extadd_pairwise_u8x16(bytes)));
}

INLINE i32s widen_int16s(i32s elements) {
    return wasm_i32x4_extend_low_i16x8(elements);
}

INLINE i32s widen_to_16(i32s bytes) {
    return wasm_u16x8_extend_low_u8x16(bytes);
}

INLINE i32s load_widened(const void *from, size_t count) {
    const i32s bytes =
        count == LANES ? wasm_v128_load32_zero(from) : load_part(from, count % LANES);
    return widen_int16s(widen_to_16(bytes));
}

INLINE void interleave_vectors(const i32s *rows, i32s words[4]) {
    UNROLLED
    for (size_t i = 0; i < 4; i++)
        words[i] = i < 2 ? i16_zip(widen_to_16(rows[0]), widen_to_16(rows[1]), i % 2)
                         : i16_zip(wasm_u16x8_extend_high_u8x16(rows[0]),
                                   wasm_u16x8_extend_high_u8x16(rows[1]), i % 2);
}

INLINE i32s narrow(const i32s values[4], midge_q8 format) {
    const i32s zero_point = wasm_i16x8_splat(format.zero_point);
    const i32s bytes = wasm_u8x16_narrow_i16x8(
        wasm_i16x8_add_sat(wasm_i16x8_narrow_i32x4(values[0], values[1]), zero_point),
        wasm_i16x8_add_sat(wasm_i16x8_narrow_i32x4(values[2], values[3]), zero_point));
    return bytes_min(bytes_max(bytes, wasm_u8x16_splat(format.min)), wasm_u8x16_splat(format.max)) ^
           wasm_u8x16_splat(format.flip);
}

INLINE i32s narrow_zipped(const i32s values[4], midge_q8 format) {
    return narrow(values, format);
}

#include "kernels/simd128/rescaler.h"

#endif
