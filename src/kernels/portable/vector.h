// The vector operations in plain C. This is also their specification: each instruction set's
// vector.h has the same functions.

#ifndef MIDGE_KERNELS_PORTABLE_VECTOR_H
#define MIDGE_KERNELS_PORTABLE_VECTOR_H

#include "kernels/generic/support.h"

#define INSTRUCTION_SET "portable"
#define LANES 4
#define PANEL_VECTORS 2
#define PANEL_COLUMNS 8
#define TILE_ROWS 4        // With a full panel.
#define NARROW_TILE_ROWS 4 // With a narrower one.
#define DOT_DEPTH 2        // Integers in a word.

enum { VECTOR_BYTES = LANES * MIDGE_WORD_BYTES };

typedef struct {
    float lanes[LANES];
} f32s;

// Also stands for any other integers that fill a vector.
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

// These touch only the first bytes of a vector, which may be all. The rest load as zero.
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

// sum + a * b, rounded once or twice.
INLINE f32s f32_multiply_add(f32s sum, f32s a, f32s b) {
    RETURN_LANES(f32s, sum.lanes[i] + a.lanes[i] * b.lanes[i]);
}

// NaN in `b` comes through.
INLINE f32s f32_min(f32s a, f32s b) {
    RETURN_LANES(f32s, MIDGE_MIN(a.lanes[i], b.lanes[i]));
}

INLINE f32s f32_max(f32s a, f32s b) {
    RETURN_LANES(f32s, MIDGE_MAX(a.lanes[i], b.lanes[i]));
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

INLINE i32s i32_xor(i32s a, i32s b) {
    RETURN_LANES(i32s, a.lanes[i] ^ b.lanes[i]);
}

INLINE i32s i32_shift_left(i32s a, i32s bits) {
    RETURN_LANES(i32s, (int32_t)((uint32_t)a.lanes[i] << bits.lanes[i]));
}

// Adds the products of the DOT_DEPTH elements in each lane.
INLINE i32s dot(i32s sum, i32s inputs, i32s weights) {
    int16_t a[2 * LANES], b[2 * LANES];
    memcpy(a, &inputs, sizeof a);
    memcpy(b, &weights, sizeof b);
    RETURN_LANES(i32s, (int32_t)((uint32_t)sum.lanes[i] +
                                 (uint32_t)(a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1])));
}

// Bytes -------------------------------------------------------------------------------------------

INLINE uint8_t byte_at(i32s bytes, size_t index) {
    return ((const uint8_t *)&bytes)[index];
}

// The first quarter of the bytes, as unsigned.
INLINE i32s widen_to_32(i32s bytes) {
    RETURN_LANES(i32s, byte_at(bytes, i));
}

// The first half, likewise.
INLINE i32s widen_to_16(i32s bytes) {
    RETURN_LANES(i32s, byte_at(bytes, 2 * i) | byte_at(bytes, 2 * i + 1) << 16);
}

// Makes a word of the same byte of each of DOT_DEPTH rows, for all the bytes in order.
INLINE void interleave_vectors(const i32s *rows, i32s words[4]) {
    for (size_t i = 0; i < VECTOR_BYTES; i++)
        words[i / LANES].lanes[i % LANES] = byte_at(rows[0], i) | byte_at(rows[1], i) << 16;
}

// midge_q8_store of four vectors, in order.
INLINE i32s narrow(const i32s values[4], midge_q8 format) {
    uint8_t bytes[VECTOR_BYTES];
    for (size_t i = 0; i < VECTOR_BYTES; i++)
        bytes[i] = midge_q8_store(values[i / LANES].lanes[i % LANES], format);
    return i32_load(bytes);
}

// Rescaling ---------------------------------------------------------------------------------------

enum { RESCALER_VECTORS = 2 };

static inline void pack_rescaler(const midge_multiplier *multipliers, uint8_t *rescaler) {
    memcpy(rescaler, multipliers, LANES * sizeof *multipliers);
}

// midge_rescale. Other versions need be exact only as far as `narrow` can tell, unless the
// multipliers are below a half and `rescaling` is signed.
INLINE i32s rescale(i32s x, const uint8_t *rescaler, midge_rescaling rescaling) {
    (void)rescaling;
    midge_multiplier multipliers[LANES];
    memcpy(multipliers, rescaler, sizeof multipliers);
    RETURN_LANES(i32s, midge_rescale(x.lanes[i], multipliers[i]));
}

#endif
