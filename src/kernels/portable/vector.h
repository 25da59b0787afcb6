// The vector operations in plain C. This is also their specification: each instruction set's
// vector.h has the same functions.

#ifndef MIDGE_KERNELS_PORTABLE_VECTOR_H
#define MIDGE_KERNELS_PORTABLE_VECTOR_H

#include <math.h>

#include "kernels/generic/support.h"

#define INSTRUCTION_SET "portable"
#define LANES 4
#define PANEL_VECTORS 2
#define PANEL_COLUMNS 8
#define TILE_ROWS 4        // Rows in a gemm tile, for a panel of full width.
#define NARROW_TILE_ROWS 4 // Rows in a gemm tile, for a narrower panel.
#define DOT_DEPTH 2        // Integers in a word.

enum { VECTOR_BYTES = LANES * MIDGE_WORD_BYTES };

typedef struct {
    float lanes[LANES];
} f32s;

// Also holds vectors of 8-bit and 16-bit integers.
typedef struct {
    int32_t lanes[LANES];
} i32s;

#define RETURN_LANES(type, expression)                                                             \
    type result;                                                                                   \
    for (size_t i = 0; i < LANES; i++)                                                             \
        result.lanes[i] = (expression);                                                            \
    return result

// Memory ------------------------------------------------------------------------------------------

INLINE i32s i32_load(const void *from) {
    i32s result;
    memcpy(&result, from, sizeof result);
    return result;
}

INLINE void i32_store(void *to, i32s value) {
    memcpy(to, &value, sizeof value);
}

// These load and store only the first `bytes` of a vector, up to all of it. The rest loads as zero.
INLINE i32s load_part(const void *from, size_t bytes) {
    i32s result = {{0}};
    copy_short(&result, from, bytes, VECTOR_BYTES);
    return result;
}

INLINE void store_part(void *to, i32s value, size_t bytes) {
    copy_short(to, &value, bytes, VECTOR_BYTES);
}

// Stores the first `bytes` of one quarter of a vector.
INLINE void store_quarter(void *to, i32s value, size_t quarter, size_t bytes) {
    copy_short(to, &value.lanes[quarter], bytes, LANES);
}

INLINE f32s f32_from_bits(i32s bits) {
    f32s result;
    memcpy(&result, &bits, sizeof result);
    return result;
}

INLINE i32s f32_bits(f32s value) {
    return i32_load(&value);
}

// Floats ------------------------------------------------------------------------------------------

INLINE f32s f32_splat(float value) {
    RETURN_LANES(f32s, value);
}

INLINE f32s f32_add(f32s a, f32s b) {
    RETURN_LANES(f32s, a.lanes[i] + b.lanes[i]);
}

INLINE f32s f32_sub(f32s a, f32s b) {
    RETURN_LANES(f32s, a.lanes[i] - b.lanes[i]);
}

INLINE f32s f32_multiply(f32s a, f32s b) {
    RETURN_LANES(f32s, a.lanes[i] * b.lanes[i]);
}

INLINE f32s f32_divide(f32s a, f32s b) {
    RETURN_LANES(f32s, a.lanes[i] / b.lanes[i]);
}

INLINE f32s f32_sqrt(f32s a) {
    RETURN_LANES(f32s, sqrtf(a.lanes[i]));
}

// sum + a * b, rounded once or twice.
INLINE f32s f32_multiply_add(f32s sum, f32s a, f32s b) {
    RETURN_LANES(f32s, sum.lanes[i] + a.lanes[i] * b.lanes[i]);
}

// If `b` is NaN, the result is NaN. If only `a` is NaN, the result depends on the instruction set.
INLINE f32s f32_min(f32s a, f32s b) {
    RETURN_LANES(f32s, MIDGE_MIN(a.lanes[i], b.lanes[i]));
}

INLINE f32s f32_max(f32s a, f32s b) {
    RETURN_LANES(f32s, MIDGE_MAX(a.lanes[i], b.lanes[i]));
}

// If either input is NaN, the result is NaN.
INLINE f32s f32_maximum(f32s a, f32s b) {
    RETURN_LANES(f32s, MIDGE_MAXIMUM(a.lanes[i], b.lanes[i]));
}

INLINE f32s f32_minimum(f32s a, f32s b) {
    RETURN_LANES(f32s, MIDGE_MINIMUM(a.lanes[i], b.lanes[i]));
}

// Gives `b` where `a` is NaN. `b` must not be NaN.
INLINE f32s f32_max_number(f32s a, f32s b) {
    return f32_max(a, b);
}

INLINE f32s f32_where_less(f32s a, f32s b, f32s then, f32s otherwise) {
    RETURN_LANES(f32s, a.lanes[i] < b.lanes[i] ? then.lanes[i] : otherwise.lanes[i]);
}

// Sums the lanes. Each instruction set may add them in its own fixed order.
INLINE float f32_total(f32s a) {
    return (a.lanes[0] + a.lanes[1]) + (a.lanes[2] + a.lanes[3]);
}

// The greatest lane. `a` must not hold NaN.
INLINE float f32_greatest(f32s a) {
    return MIDGE_MAX(MIDGE_MAX(a.lanes[0], a.lanes[1]), MIDGE_MAX(a.lanes[2], a.lanes[3]));
}

INLINE f32s f32_from_i32(i32s a) {
    RETURN_LANES(f32s, (float)a.lanes[i]);
}

// Rounds towards zero. The results must fit in int32.
INLINE i32s i32_truncate(f32s a) {
    RETURN_LANES(i32s, (int32_t)a.lanes[i]);
}

// Integers, which wrap around ---------------------------------------------------------------------

INLINE i32s i32_splat(int32_t value) {
    RETURN_LANES(i32s, value);
}

INLINE i32s i32_add(i32s a, i32s b) {
    RETURN_LANES(i32s, (int32_t)((uint32_t)a.lanes[i] + (uint32_t)b.lanes[i]));
}

INLINE i32s i32_sub(i32s a, i32s b) {
    RETURN_LANES(i32s, (int32_t)((uint32_t)a.lanes[i] - (uint32_t)b.lanes[i]));
}

INLINE i32s i32_multiply(i32s a, i32s b) {
    RETURN_LANES(i32s, (int32_t)((uint32_t)a.lanes[i] * (uint32_t)b.lanes[i]));
}

INLINE i32s i32_min(i32s a, i32s b) {
    RETURN_LANES(i32s, MIDGE_MIN(a.lanes[i], b.lanes[i]));
}

INLINE i32s i32_max(i32s a, i32s b) {
    RETURN_LANES(i32s, MIDGE_MAX(a.lanes[i], b.lanes[i]));
}

INLINE i32s i32_and(i32s a, i32s b) {
    RETURN_LANES(i32s, a.lanes[i] & b.lanes[i]);
}

INLINE i32s i32_xor(i32s a, i32s b) {
    RETURN_LANES(i32s, a.lanes[i] ^ b.lanes[i]);
}

INLINE i32s i32_shift_left(i32s a, i32s bits) {
    RETURN_LANES(i32s, (int32_t)((uint32_t)a.lanes[i] << bits.lanes[i]));
}

INLINE i32s i32_shift_right(i32s a, i32s bits) {
    RETURN_LANES(i32s, a.lanes[i] >> bits.lanes[i]);
}

INLINE i32s i32_where_negative(i32s test, i32s then, i32s otherwise) {
    RETURN_LANES(i32s, test.lanes[i] < 0 ? then.lanes[i] : otherwise.lanes[i]);
}

INLINE int32_t i32_total(i32s a) {
    uint32_t total = 0;
    for (size_t i = 0; i < LANES; i++)
        total += (uint32_t)a.lanes[i];
    return (int32_t)total;
}

INLINE i32s i32_where_less(i32s a, i32s b, i32s then, i32s otherwise) {
    RETURN_LANES(i32s, a.lanes[i] < b.lanes[i] ? then.lanes[i] : otherwise.lanes[i]);
}

// Bit i is set if a < b in lane i.
INLINE uint32_t i32_less_bits(i32s a, i32s b) {
    uint32_t bits = 0;
    for (size_t i = 0; i < LANES; i++)
        bits |= (uint32_t)(a.lanes[i] < b.lanes[i]) << i;
    return bits;
}

INLINE bool i32_any_negative(i32s a) {
    return (a.lanes[0] | a.lanes[1] | a.lanes[2] | a.lanes[3]) < 0;
}

INLINE void transpose(i32s rows[LANES]) {
    const i32s before[LANES] = {rows[0], rows[1], rows[2], rows[3]};
    for (size_t row = 0; row < LANES; row++) {
        for (size_t i = 0; i < LANES; i++)
            rows[row].lanes[i] = before[i].lanes[row];
    }
}

// Adds the products of the DOT_DEPTH elements in each lane.
INLINE i32s dot(i32s sum, i32s inputs, i32s weights) {
    int16_t a[2 * LANES], b[2 * LANES];
    memcpy(a, &inputs, sizeof a);
    memcpy(b, &weights, sizeof b);
    RETURN_LANES(i32s, (int32_t)((uint32_t)sum.lanes[i] +
                                 (uint32_t)(a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1])));
}

// dot_row_word is `dot` with the same input word in all lanes, and load_row_word loads that word.
// Other instruction sets may keep it in the first lane only.
INLINE i32s load_row_word(const void *from) {
    return i32_splat(load_word(from));
}

INLINE i32s dot_row_word(i32s sum, i32s word, i32s weights) {
    return dot(sum, word, weights);
}

// Widens bytes 0 and 1 of each word, or bytes 2 and 3 if `pair` is 1, and subtracts the zero point.
INLINE i32s widen_pair(i32s bytes, size_t pair, uint8_t zero_point) {
    uint8_t from[VECTOR_BYTES];
    int16_t to[2 * LANES];
    i32_store(from, bytes);
    for (size_t i = 0; i < MIDGE_COUNT(to); i++)
        to[i] = (int16_t)(from[i / 2 * 4 + 2 * pair + i % 2] - zero_point);
    return i32_load(to);
}

// Gives its argument. It stops a compiler from reordering the sums before and after it, which would
// need more registers than there are.
INLINE i32s in_register(i32s value) {
    return value;
}

// 16-bit integers, which wrap around --------------------------------------------------------------

INLINE uint16_t u16_at(i32s vector, size_t index) {
    uint16_t element;
    memcpy(&element, (const uint8_t *)&vector + index * sizeof element, sizeof element);
    return element;
}

#define RETURN_16_BITS(expression)                                                                 \
    uint16_t result[2 * LANES];                                                                    \
    for (size_t i = 0; i < MIDGE_COUNT(result); i++)                                               \
        result[i] = (uint16_t)(expression);                                                        \
    return i32_load(result)

INLINE i32s i16_add(i32s a, i32s b) {
    RETURN_16_BITS(u16_at(a, i) + u16_at(b, i));
}

INLINE i32s i16_sub(i32s a, i32s b) {
    RETURN_16_BITS(u16_at(a, i) - u16_at(b, i));
}

INLINE i32s i16_shift_left(i32s a, int bits) {
    RETURN_16_BITS(u16_at(a, i) << bits);
}

// Alternates the elements of `a` and `b`, taking the first or the second half of each. A wider
// vector does this within every 16 bytes. Sets with a DOT_DEPTH of 4 also have zip_bytes.
INLINE i32s i16_zip(i32s a, i32s b, size_t half) {
    RETURN_16_BITS(u16_at(i % 2 ? b : a, half * LANES + i / 2));
}

// Bytes -------------------------------------------------------------------------------------------

INLINE uint8_t byte_at(i32s bytes, size_t index) {
    return ((const uint8_t *)&bytes)[index];
}

#define RETURN_BYTES(expression)                                                                   \
    uint8_t result[VECTOR_BYTES];                                                                  \
    for (size_t i = 0; i < VECTOR_BYTES; i++)                                                      \
        result[i] = (expression);                                                                  \
    return i32_load(result)

INLINE i32s bytes_min(i32s a, i32s b) {
    RETURN_BYTES(MIDGE_MIN(byte_at(a, i), byte_at(b, i)));
}

INLINE i32s bytes_max(i32s a, i32s b) {
    RETURN_BYTES(MIDGE_MAX(byte_at(a, i), byte_at(b, i)));
}

INLINE i32s look_up(i32s bytes, const uint8_t *table) {
    RETURN_BYTES(table[byte_at(bytes, i)]);
}

// Loads `count` bytes, zero-extended to one lane each. The other lanes are 0.
INLINE i32s load_widened(const void *from, size_t count) {
    RETURN_LANES(i32s, i < count ? ((const uint8_t *)from)[i] : 0);
}

// Moves the second half of the bytes to the start. What follows them is not defined.
INLINE i32s second_half(i32s bytes) {
    RETURN_LANES(i32s, bytes.lanes[LANES / 2 + i % (LANES / 2)]);
}

// Adds every byte to one lane of `sums` or another.
INLINE i32s add_all_bytes(i32s sums, i32s bytes) {
    RETURN_LANES(i32s, sums.lanes[i] + byte_at(bytes, 4 * i) + byte_at(bytes, 4 * i + 1) +
                           byte_at(bytes, 4 * i + 2) + byte_at(bytes, 4 * i + 3));
}

// The first half of the signed 16-bit integers, one in each lane.
INLINE i32s widen_int16s(i32s elements) {
    int16_t halves[2 * LANES];
    i32_store(halves, elements);
    RETURN_LANES(i32s, halves[i]);
}

// The first half of the bytes, as 16-bit integers.
INLINE i32s widen_to_16(i32s bytes) {
    RETURN_LANES(i32s, byte_at(bytes, 2 * i) | byte_at(bytes, 2 * i + 1) << 16);
}

// Interleaves DOT_DEPTH vectors of bytes. Word i of the result holds byte i of each vector.
INLINE void interleave_vectors(const i32s *rows, i32s words[4]) {
    for (size_t i = 0; i < VECTOR_BYTES; i++)
        words[i / LANES].lanes[i % LANES] = byte_at(rows[0], i) | byte_at(rows[1], i) << 16;
}

// midge_q8_store of four vectors, in order.
INLINE i32s narrow(const i32s values[4], midge_q8 format) {
    RETURN_BYTES(midge_q8_store(values[i / LANES].lanes[i % LANES], format));
}

// Like `narrow`, for sums of words that were zipped from whole vectors, DOT_DEPTH vectors of sums
// from each. It puts the bytes back in the order that their elements had before zipping.
INLINE i32s narrow_zipped(const i32s values[4], midge_q8 format) {
    return narrow(values, format);
}

// Rescaling ---------------------------------------------------------------------------------------

enum { RESCALER_VECTORS = 3 }; // A hybrid panel keeps three vectors in this space.

static inline void pack_rescaler(const midge_multiplier *multipliers, uint8_t *rescaler) {
    memcpy(rescaler, multipliers, LANES * sizeof *multipliers);
}

INLINE void splat_rescaler(midge_multiplier multiplier, uint8_t *rescaler) {
    const midge_multiplier lanes[LANES] = {multiplier, multiplier, multiplier, multiplier};
    pack_rescaler(lanes, rescaler);
}

// The vector form of midge_rescale. Other instruction sets must match it exactly for
// MIDGE_RESCALE_SIGNED, whose multipliers are below a half. Otherwise their results need only match
// after `narrow` has clamped them.
INLINE i32s rescale(i32s x, const uint8_t *rescaler, midge_rescaling rescaling) {
    (void)rescaling;
    midge_multiplier multipliers[LANES];
    memcpy(multipliers, rescaler, sizeof multipliers);
    RETURN_LANES(i32s, midge_rescale(x.lanes[i], multipliers[i]));
}

#endif
