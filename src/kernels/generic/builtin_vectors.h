// The vector operations that GCC and Clang can express for any instruction set.

#ifndef MIDGE_KERNELS_GENERIC_BUILTIN_VECTORS_H
#define MIDGE_KERNELS_GENERIC_BUILTIN_VECTORS_H

enum { VECTOR_BYTES = LANES * MIDGE_WORD_BYTES };

// These match the types of GCC's builtins. With other types, GCC spills the accumulators.
typedef float f32s __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t i32s __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t u32s __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t u16s __attribute__((vector_size(VECTOR_BYTES)));

INLINE i32s i32_load(const void *from) {
    i32s result;
    memcpy(&result, from, sizeof result);
    return result;
}

INLINE void i32_store(void *to, i32s value) {
    memcpy(to, &value, sizeof value);
}

INLINE f32s f32_from_bits(i32s bits) {
    return (f32s)bits;
}

INLINE i32s f32_bits(f32s value) {
    return (i32s)value;
}

INLINE f32s f32_divide(f32s a, f32s b) {
    return a / b;
}

#if defined(__clang__) || __GNUC__ >= 9

INLINE f32s f32_from_i32(i32s a) {
    return __builtin_convertvector(a, f32s);
}

INLINE i32s i32_truncate(f32s a) {
    return __builtin_convertvector(a, i32s);
}

#else // Older GCC lacks __builtin_convertvector.

INLINE f32s f32_from_i32(i32s a) {
    f32s result = {0};
    for (size_t i = 0; i < LANES; i++)
        result[i] = (float)a[i];
    return result;
}

INLINE i32s i32_truncate(f32s a) {
    i32s result = {0};
    for (size_t i = 0; i < LANES; i++)
        result[i] = (int32_t)a[i];
    return result;
}

#endif

INLINE i32s i32_add(i32s a, i32s b) {
    return (i32s)((u32s)a + (u32s)b);
}

INLINE i32s i32_sub(i32s a, i32s b) {
    return (i32s)((u32s)a - (u32s)b);
}

INLINE i32s i32_multiply(i32s a, i32s b) {
    return (i32s)((u32s)a * (u32s)b);
}

INLINE i32s i32_and(i32s a, i32s b) {
    return a & b;
}

INLINE i32s i32_xor(i32s a, i32s b) {
    return a ^ b;
}

INLINE i32s i32_shift_left(i32s a, i32s bits) {
    return (i32s)((u32s)a << (u32s)bits);
}

INLINE i32s i32_shift_right(i32s a, i32s bits) {
    return a >> bits;
}

INLINE i32s i16_add(i32s a, i32s b) {
    return (i32s)((u16s)a + (u16s)b);
}

INLINE i32s i16_sub(i32s a, i32s b) {
    return (i32s)((u16s)a - (u16s)b);
}

INLINE i32s i16_shift_left(i32s a, int bits) {
    return (i32s)((u16s)a << bits);
}

#endif
