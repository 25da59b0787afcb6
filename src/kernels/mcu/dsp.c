// The kernels for Arm's DSP extension, which treats a 32-bit word as a pair of int16. Four bytes
// widen to two pairs: the even bytes and the odd bytes.
//
// The innermost loops are in assembly, since GCC neither folds the rotation into SXTB16 nor keeps
// all their values in registers. Single instructions are in assembly too, since older versions of
// GCC, such as Arduino's, lack them in <arm_acle.h>.

#include "kernels/mcu/kernels.h"

#if MIDGE_MCU_KERNELS == MIDGE_MCU_DSP

#include "kernels/mcu/dsp.h"

// Whether the assembly may load words from `start` and at multiples of `stride` from there. Under
// -mno-unaligned-access, which is Clang's default, the processor may trap on unaligned ones.
static MIDGE_ALWAYS_INLINE bool can_load_words(const int8_t *start, uint32_t stride) {
#ifdef __ARM_FEATURE_UNALIGNED
    (void)start;
    (void)stride;
    return true;
#else
    return ((uintptr_t)start | stride) % 4 == 0;
#endif
}

static MIDGE_ALWAYS_INLINE uint32_t load_word(const int8_t *bytes) {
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

// The negated input zero point, in both halves of a word. Adding it removes the zero point.
static MIDGE_ALWAYS_INLINE int32_t input_offset(const midge_mcu_weights *weights) {
    return (int32_t)((uint16_t)-weights->input_zero_point * 0x10001u);
}

// Matrices ----------------------------------------------------------------------------------------

// A tile is an array of `pairs`, as [depth / 4, pixel], with the zero point subtracted.
void midge_mcu_load_tile(const midge_mcu_weights *weights, void *tile, uint32_t pixel,
                         const int8_t *input) {
    const int32_t offset = input_offset(weights);
    const uint32_t rest = weights->depth % 4;
    pairs *wide = (pairs *)tile + pixel;
    for (const int8_t *end = input + weights->depth - rest; input != end; input += 4) {
        *wide = widen_and_add(load_word(input), offset);
        wide += MIDGE_MCU_TILE_PIXELS;
    }
    if (rest)
        *wide = widen_and_add(load_short_word(input, rest), offset);
}

#define TIMES_WEIGHTS(sum)                                                                         \
    "ldrd %[x], %[y], [%[inputs]], #8\n"                                                           \
    "smlad %[" #sum "], %[x], %[even], %[" #sum "]\n"                                              \
    "smlad %[" #sum "], %[y], %[odd], %[" #sum "]\n"

void midge_mcu_multiply_tile(const midge_mcu_weights *weights, const void *tile, uint32_t pixels,
                             int8_t *output) {
    const uint32_t channels = weights->channels, rest = weights->depth % 4;
    const uint32_t last = (pixels - 1) * channels;
    const uint32_t second = MIDGE_MIN(channels, last), third = MIDGE_MIN(2 * channels, last);
    const int8_t *row = weights->values;
    for (uint32_t channel = 0; channel < channels; channel++, output++) {
        uint32_t a = (uint32_t)weights->bias[channel], b = a, c = a, d = a;
        const pairs *inputs = tile;
        uint32_t even, odd, x, y, words = weights->depth / 4;
        for (; words && !can_load_words(row, 0); words--, row += 4) {
            const pairs wide = widen(load_word(row));
            a = multiply_add(*inputs++, wide, a);
            b = multiply_add(*inputs++, wide, b);
            c = multiply_add(*inputs++, wide, c);
            d = multiply_add(*inputs++, wide, d);
        }
        if (words)
            __asm__("1: ldr %[odd], [%[row]], #4\n"
                    "sxtb16 %[even], %[odd]\n"
                    "sxtb16 %[odd], %[odd], ror #8\n"                                   //
                    TIMES_WEIGHTS(a) TIMES_WEIGHTS(b) TIMES_WEIGHTS(c) TIMES_WEIGHTS(d) //
                    "subs %[words], #1\n"
                    "bne 1b"
                    : [a] "+r"(a), [b] "+r"(b), [c] "+r"(c), [d] "+r"(d), [row] "+r"(row),
                      [inputs] "+r"(inputs), [words] "+r"(words), [even] "=&r"(even),
                      [odd] "=&r"(odd), [x] "=&r"(x), [y] "=&r"(y)
                    :
                    : "cc", "memory");
        if (rest) {
            const pairs tail = widen(load_short_word(row, rest));
            a = multiply_add(inputs[0], tail, a);
            b = multiply_add(inputs[1], tail, b);
            c = multiply_add(inputs[2], tail, c);
            d = multiply_add(inputs[3], tail, d);
            row += rest;
        }

        const midge_multiplier multiplier = multiplier_at(weights, channel);
        const int32_t zero_point = weights->output_zero_point;
        if (multiplier.exponent < 0) {
            output[0] = finish_shrinking(a, multiplier, zero_point);
            output[second] = finish_shrinking(b, multiplier, zero_point);
            output[third] = finish_shrinking(c, multiplier, zero_point);
            output[last] = finish_shrinking(d, multiplier, zero_point);
        } else {
            output[0] = finish_growing(a, multiplier.mantissa, multiplier.exponent, zero_point);
            output[second] =
                finish_growing(b, multiplier.mantissa, multiplier.exponent, zero_point);
            output[third] = finish_growing(c, multiplier.mantissa, multiplier.exponent, zero_point);
            output[last] = finish_growing(d, multiplier.mantissa, multiplier.exponent, zero_point);
        }
    }
}

#define TWO_ROWS_TIMES_INPUT                                                                       \
    "ldr %[y], [%[inputs]], #4\n"                                                                  \
    "sxtab16 %[x], %[offset], %[y]\n"                                                              \
    "sxtab16 %[y], %[offset], %[y], ror #8\n" ROW_TIMES_INPUT(a) ROW_TIMES_INPUT(b)

#define ROW_TIMES_INPUT(sum)                                                                       \
    "ldr %[odd], [%[row_" #sum "]], #4\n"                                                          \
    "sxtb16 %[even], %[odd]\n"                                                                     \
    "sxtb16 %[odd], %[odd], ror #8\n"                                                              \
    "smlad %[" #sum "], %[x], %[even], %[" #sum "]\n"                                              \
    "smlad %[" #sum "], %[y], %[odd], %[" #sum "]\n"

// Computes two channels at a time, which share each widened input. If the number of channels is
// odd, the last is computed twice.
void midge_mcu_multiply_vector(const midge_mcu_weights *weights, bool is_per_channel,
                               const int8_t *input, int8_t *output) {
    const uint32_t depth = weights->depth;
    const int32_t offset = input_offset(weights);
    const bool is_aligned = can_load_words(weights->values, depth) && can_load_words(input, 0);
    for (uint32_t first = 0; first < weights->channels; first += 2) {
        const uint32_t second = MIDGE_MIN(first + 1, weights->channels - 1);
        const int8_t *row_a = weights->values + first * depth;
        const int8_t *row_b = weights->values + second * depth;
        const int8_t *inputs = input;
        uint32_t a = bias_of(weights, first), b = bias_of(weights, second);
        uint32_t even, odd, x, y, rounds = is_aligned ? depth / 8 : 0;
        if (rounds)
            __asm__("1:" TWO_ROWS_TIMES_INPUT TWO_ROWS_TIMES_INPUT "subs %[rounds], #1\n"
                    "bne 1b"
                    : [a] "+r"(a), [b] "+r"(b), [row_a] "+r"(row_a), [row_b] "+r"(row_b),
                      [inputs] "+r"(inputs), [rounds] "+r"(rounds), [even] "=&r"(even),
                      [odd] "=&r"(odd), [x] "=&r"(x), [y] "=&r"(y)
                    : [offset] "r"(offset)
                    : "cc", "memory");
        const uint32_t rest = is_aligned ? depth % 8 : depth;
        a += sum_products(inputs, weights->input_zero_point, row_a, rest);
        b += sum_products(inputs, weights->input_zero_point, row_b, rest);
        const int32_t zero_point = weights->output_zero_point;
        output[first] =
            finish_quickly(a, multiplier_at(weights, is_per_channel ? first : 0), zero_point);
        output[second] =
            finish_quickly(b, multiplier_at(weights, is_per_channel ? second : 0), zero_point);
    }
}

// Windows -----------------------------------------------------------------------------------------

void midge_mcu_gather(const midge_mcu_patch *patch, int8_t *window) {
    gather_rows(patch, window);
}

void midge_mcu_depthwise(const midge_mcu_weights *weights, const midge_mcu_patch *patch,
                         int8_t *output) {
    const int32_t offset = input_offset(weights);
    const bool is_aligned =
        can_load_words(patch->input, patch->channels) && can_load_words(weights->values, 0);
    const uint32_t whole = patch->tap_count && is_aligned ? patch->channels / 4 * 4 : 0;
    for (uint32_t channel = 0; channel < whole; channel += 4) {
        // The loop takes 12 registers, which GCC cannot always find, so they are chosen here. Some
        // builds reserve r9 or r10. r7 may be the frame pointer, so it is saved, not clobbered.
        register uint32_t r0 __asm__("r0") = (uintptr_t)(weights->bias + channel);
        register uint32_t r1 __asm__("r1"), r2 __asm__("r2"), r3 __asm__("r3");
        register const int8_t *input __asm__("r4") = patch->input + channel;
        register const int8_t *values __asm__("r5") =
            weights->values + patch->first_weight + channel;
        // No register is left for a counter. So the loop walks the taps backwards, and stops at the
        // first tap, which is the only one whose weight offset is 0.
        register const midge_mcu_tap *tap __asm__("r6") = patch->taps + patch->tap_count;
        register int32_t r8 __asm__("r8") = offset;
        // r7 holds four inputs and lr their weights. Their even bytes are widened into r11 and r12.
        __asm__("push {r7}\n"
                "ldm r0, {r0-r3}\n" // The sums start as the biases.
                "1: ldrd r7, lr, [%[tap], #-8]!\n"
                "cmp lr, #0\n"
                "ldr r7, [%[input], r7]\n"
                "ldr lr, [%[values], lr]\n"
                "sxtab16 r11, %[offset], r7\n"
                "sxtab16 r7, %[offset], r7, ror #8\n"
                "sxtb16 r12, lr\n"
                "sxtb16 lr, lr, ror #8\n"
                "smlabb %[a], r11, r12, %[a]\n"
                "smlabb %[b], r7, lr, %[b]\n"
                "smlatt %[c], r11, r12, %[c]\n"
                "smlatt %[d], r7, lr, %[d]\n"
                "bne 1b\n"
                "pop {r7}"
                : [a] "+r"(r0), [b] "=&r"(r1), [c] "=&r"(r2), [d] "=&r"(r3), [tap] "+r"(tap)
                : [input] "r"(input), [values] "r"(values), [offset] "r"(r8)
                : "r11", "r12", "lr", "cc", "memory");
        const uint32_t a = r0, b = r1, c = r2, d = r3; // A call would overwrite those registers.
        const int32_t *mantissas = weights->mantissas + channel;
        const int8_t *exponents = weights->exponents + channel;
        const int32_t zero_point = weights->output_zero_point;
        int8_t *results = output + channel;
        results[0] = finish_quickly(a, (midge_multiplier){mantissas[0], exponents[0]}, zero_point);
        results[1] = finish_quickly(b, (midge_multiplier){mantissas[1], exponents[1]}, zero_point);
        results[2] = finish_quickly(c, (midge_multiplier){mantissas[2], exponents[2]}, zero_point);
        results[3] = finish_quickly(d, (midge_multiplier){mantissas[3], exponents[3]}, zero_point);
    }
    if (whole < patch->channels)
        depthwise_from(whole, weights, patch, output);
}

void midge_mcu_max_pool(const midge_mcu_patch *patch, int8_t *output) {
    const uint32_t channels = patch->channels, whole = channels / 4 * 4;
    for (uint32_t channel = 0; channel < whole; channel += 4) {
        uint32_t max = 0x80808080;
        for (uint32_t row = 0; row < patch->tap_count; row++) {
            const int8_t *input = patch->input + patch->taps[row].input + channel;
            for (uint32_t column = 0; column < patch->columns; column++) {
                uint32_t difference;
                __asm__("ssub8 %1, %2, %0\n"
                        "sel %0, %2, %0"
                        : "+r"(max), "=&r"(difference)
                        : "r"(load_word(input + column * channels))
                        : "cc");
            }
        }
        __builtin_memcpy(output + channel, &max, sizeof max);
    }
    pool_from(whole, true, patch, output);
}

void midge_mcu_average_pool(const midge_mcu_patch *patch, int8_t *output) {
    const uint32_t channels = patch->channels, whole = channels / 4 * 4;
    for (uint32_t channel = 0; channel < whole; channel += 4) {
        int32_t a = 0, b = 0, c = 0, d = 0;
        for (uint32_t row = 0; row < patch->tap_count; row++) {
            const int8_t *input = patch->input + patch->taps[row].input + channel;
            for (uint32_t column = 0; column < patch->columns; column++)
                __asm__("sxtab %0, %0, %4\n"
                        "sxtab %1, %1, %4, ror #8\n"
                        "sxtab %2, %2, %4, ror #16\n"
                        "sxtab %3, %3, %4, ror #24"
                        : "+&r"(a), "+&r"(b), "+&r"(c), "+&r"(d)
                        : "r"(load_word(input + column * channels)));
        }
        output[channel] = average_of(a, patch);
        output[channel + 1] = average_of(b, patch);
        output[channel + 2] = average_of(c, patch);
        output[channel + 3] = average_of(d, patch);
    }
    pool_from(whole, false, patch, output);
}

// Arrays ------------------------------------------------------------------------------------------

static MIDGE_ALWAYS_INLINE int32_t to_common_scale(int8_t element, int32_t zero_point,
                                                   midge_multiplier multiplier) {
    const int32_t wide = (element - zero_point) * (1 << MIDGE_ADD_Q8_SHIFT);
    // Neither input's scale is over half the common one, so the exponent is at most 0.
    return multiplier.exponent ? shrink(wide, multiplier)
                               : midge_multiply_q31(wide, multiplier.mantissa);
}

void midge_mcu_add(const midge_binary_q8 *numbers, const int8_t *a, const int8_t *b, size_t count,
                   int8_t *output) {
    const midge_binary_q8 q = *numbers;
    for (size_t i = 0; i < count; i++) {
        const int32_t sum = to_common_scale(a[i], midge_q8_signed_zero_point(q.a), q.a_multiplier) +
                            to_common_scale(b[i], midge_q8_signed_zero_point(q.b), q.b_multiplier);
        output[i] = finish_quickly((uint32_t)sum, q.output_multiplier,
                                   midge_q8_signed_zero_point(q.output));
    }
}

#endif
