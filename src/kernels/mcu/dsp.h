// What the kernels for Arm's DSP extension share. The extension treats a 32-bit word as a pair of
// int16. Four bytes widen to two pairs: the even bytes and the odd bytes.
//
// The hot loops are in assembly, since GCC neither folds the rotation into SXTB16 nor keeps all
// their values in registers. They are unrolled, and the first round starts part of the way in.

#ifndef MIDGE_KERNELS_MCU_DSP_H
#define MIDGE_KERNELS_MCU_DSP_H

#include "kernels/mcu/assembly.h"
#include "kernels/mcu/leftovers.h"

// Rescales a sum as scalar_shrink does, adds the zero point and saturates to int8. It takes twice
// the mantissa, the complement of the exponent, and 1 more than twice the zero point.
#define MIDGE_DSP_FINISH(sum, mantissa, shift, zero_point)                                         \
    "smmlar " sum ", " sum ", " mantissa ", " sum "\n"                                             \
    "add " sum ", " sum ", " sum ", asr #31\n"                                                     \
    "asrs " sum ", " shift "\n"                                                                    \
    "qadd " sum ", " sum ", " zero_point "\n"                                                      \
    "ssat " sum ", #8, " sum ", asr #1\n"

// Starts a loop, which has the label 2, as many bytes in as the register says. PC reads as the
// address after the NOP. ADR would not do: GCC may place a function at any even address, and the
// assembler computes ADR as if it were a multiple of 4.
#define MIDGE_DSP_ENTER_LOOP(bytes) "add pc, " bytes "\nnop.n\n2:"

// How many blocks of a loop that is unrolled four times the first round skips.
static MIDGE_ALWAYS_INLINE uint32_t blocks_skipped(uint32_t count) {
    return (0 - count) % 4;
}

// Whether the assembly may load words from `start` and at multiples of `stride` from there. Under
// -mno-unaligned-access, which is Clang's default, the processor may trap on unaligned ones.
static MIDGE_ALWAYS_INLINE bool can_load_words(const void *start, uint32_t stride) {
#ifdef __ARM_FEATURE_UNALIGNED
    (void)start;
    (void)stride;
    return true;
#else
    return ((uintptr_t)start | stride) % 4 == 0;
#endif
}

static MIDGE_ALWAYS_INLINE uint32_t load_word(const void *bytes) {
    uint32_t word;
    __builtin_memcpy(&word, bytes, sizeof word);
    return word;
}

// For 1 to 3 bytes.
static MIDGE_ALWAYS_INLINE uint32_t load_short_word(const int8_t *bytes, uint32_t count) {
    const uint8_t *raw = (const uint8_t *)bytes;
    return raw[0] | (count > 1 ? (uint32_t)raw[1] << 8 : 0) |
           (count > 2 ? (uint32_t)raw[2] << 16 : 0);
}

typedef struct {
    int32_t even;
    int32_t odd;
} pairs;

static MIDGE_ALWAYS_INLINE pairs widen(uint32_t word) {
    pairs result;
    __asm__("sxtb16 %0, %1" : "=r"(result.even) : "r"(word));
    __asm__("sxtb16 %0, %1, ror #8" : "=r"(result.odd) : "r"(word));
    return result;
}

static MIDGE_ALWAYS_INLINE pairs widen_and_add(uint32_t word, int32_t pair) {
    pairs result;
    __asm__("sxtab16 %0, %1, %2" : "=r"(result.even) : "r"(pair), "r"(word));
    __asm__("sxtab16 %0, %1, %2, ror #8" : "=r"(result.odd) : "r"(pair), "r"(word));
    return result;
}

static MIDGE_ALWAYS_INLINE uint32_t multiply_add(pairs a, pairs b, uint32_t sum) {
    __asm__("smlad %0, %1, %2, %3" : "=r"(sum) : "r"(a.even), "r"(b.even), "r"(sum));
    __asm__("smlad %0, %1, %2, %3" : "=r"(sum) : "r"(a.odd), "r"(b.odd), "r"(sum));
    return sum;
}

// The negated zero point, in both halves of a word. Adding it removes the zero point.
static MIDGE_ALWAYS_INLINE int32_t offset_for(int32_t zero_point) {
    return (int32_t)((uint16_t)-zero_point * 0x10001u);
}

// The next two functions turn `count` inputs into pairs, which they store `stride` apart. The
// last may end in values of no meaning, which must be multiplied by 0.

static MIDGE_ALWAYS_INLINE void widen_q8(const int8_t *input, uint32_t count, int32_t zero_point,
                                         pairs *wide, uint32_t stride) {
    const int32_t offset = offset_for(zero_point);
    const uint32_t rest = count % 4;
    const int8_t *end = input + count - rest;
    if (input != end) {
        do {
            *wide = widen_and_add(load_word(input), offset);
            wide += stride;
        } while ((input += 4) != end);
    }
    if (rest)
        *wide = widen_and_add(load_short_word(input, rest), offset);
}

static MIDGE_ALWAYS_INLINE pairs split_pairs(uint32_t low, uint32_t high) {
    pairs result;
    __asm__("pkhbt %0, %1, %2, lsl #16" : "=r"(result.even) : "r"(low), "r"(high));
    __asm__("pkhtb %0, %1, %2, asr #16" : "=r"(result.odd) : "r"(high), "r"(low));
    return result;
}

static MIDGE_ALWAYS_INLINE void widen_q16(const int16_t *input, uint32_t count, pairs *wide,
                                          uint32_t stride) {
    for (; count >= 4; count -= 4, input += 4, wide += stride)
        *wide = split_pairs(load_word(input), load_word(input + 2));
    if (count)
        *wide = split_pairs(count > 1 ? load_word(input) : (uint16_t)input[0],
                            count > 2 ? (uint16_t)input[2] : 0);
}

#endif
