// Depthwise convolutions and pools, with the DSP extension. They take four channels at a time.

#include "kernels/mcu/kernels.h"

#if MIDGE_MCU_KERNELS == MIDGE_MCU_DSP

#include "kernels/mcu/dsp.h"

void midge_mcu_gather(const midge_mcu_patch *patch, int8_t *window) {
    gather_rows(patch, window);
}

// The assembly copies the members before `input` to its stack. The comments give the offsets.
typedef struct {
    int32_t channel; // 0: counts up to 0, since the next arrays' pointers are their ends.
    const int32_t *mantissas;
    const int8_t *exponents;
    int32_t zero_point; // In the form that MIDGE_DSP_FINISH takes.
    int8_t *output;     // 16
    const int32_t *biases;
    uint32_t entry; // 24: where the loop over taps starts, in bytes from label 2.
    const midge_mcu_tap *taps;
    const int8_t *input; // 32: this and `values` point at the first channel to compute.
    const int8_t *values;
    int32_t offset;
    const midge_mcu_tap *taps_end;
} depthwise_job;

// Adds the next tap from r6 to the sums in r0 to r3. r7 gets four inputs, and lr their weights.
#define TAP_BLOCK                                                                                  \
    "ldrd r7, lr, [r6], #8\n"                                                                      \
    "ldr.w r7, [r4, r7]\n"                                                                         \
    "ldr.w lr, [r5, lr]\n"                                                                         \
    "sxtab16 r11, r8, r7\n"                                                                        \
    "sxtab16 r7, r8, r7, ror #8\n"                                                                 \
    "sxtb16 r12, lr\n"                                                                             \
    "sxtb16 lr, lr, ror #8\n"                                                                      \
    "smlabb r0, r11, r12, r0\n"                                                                    \
    "smlabb r1, r7, lr, r1\n"                                                                      \
    "smlatt r2, r11, r12, r2\n"                                                                    \
    "smlatt r3, r7, lr, r3\n"
enum { TAP_BLOCK_BYTES = 11 * 4 };

// A shift reads only the low byte of r11, which holds the complements of four exponents.
#define FINISH_CHANNEL(sum, offset)                                                                \
    "ldr lr, [r7, #" offset "]\n"                                                                  \
    "add lr, lr\n" MIDGE_DSP_FINISH(sum, "lr", "r11", "r12")

// Computes groups of four channels until none is left, or one has an exponent of 0 or more, which
// is rare. It returns the index of that group, or 0, and overwrites the job's start with its sums.
static MIDGE_ALWAYS_INLINE int32_t convolve_while_shrinking(depthwise_job *job) {
    register uintptr_t r0 __asm__("r0") = (uintptr_t)job;
    // clang-format off
    __asm__ volatile(
        MIDGE_ASM_SAVE
        "ldm r0, {r1-r8}\n"
        "push {r0}\n"
        "push {r1-r8}\n"
        "mov r6, r1\n"
        "adds r0, #32\n"
        "ldm r0, {r4, r5, r8, r10}\n"

        "1: ldrd r0, r7, [sp, #20]\n" // Starts the group in r6.
        "add r0, r0, r6, lsl #2\n"
        "ldm r0, {r0-r3}\n"
        "ldr r6, [sp, #28]\n"
        MIDGE_DSP_ENTER_LOOP("r7") TAP_BLOCK TAP_BLOCK TAP_BLOCK TAP_BLOCK
        "cmp r6, r10\n"
        "bne 2b\n"

        "ldm sp, {r6, r7, r11, r12}\n"
        "ldr r11, [r11, r6]\n"
        "mvn r11, r11\n"
        "tst r11, #0x80808080\n"
        "bne 3f\n"
        "add r7, r7, r6, lsl #2\n"
        FINISH_CHANNEL("r0", "0") "lsr r11, r11, #8\n"
        FINISH_CHANNEL("r1", "4") "lsr r11, r11, #8\n"
        FINISH_CHANNEL("r2", "8") "lsr r11, r11, #8\n"
        FINISH_CHANNEL("r3", "12")
        "ldr r7, [sp, #16]\n"
        "add r7, r6\n"
        "strb r0, [r7]\n"
        "strb r1, [r7, #1]\n"
        "strb r2, [r7, #2]\n"
        "strb r3, [r7, #3]\n"
        "adds r4, #4\n"
        "adds r5, #4\n"
        "adds r6, #4\n"
        "str r6, [sp]\n"
        "bne 1b\n"

        "3: add sp, #32\n"
        "pop {r7}\n"
        "stm r7, {r0-r3}\n"
        "mov r0, r6\n"
        MIDGE_ASM_RESTORE
        : "+r"(r0) : : MIDGE_ASM_CLOBBERS);
    // clang-format on
    return (int32_t)r0;
}

void midge_mcu_depthwise_q8(const midge_mcu_weights *weights, const midge_mcu_patch *patch,
                            void *output) {
    const bool is_aligned =
        can_load_words(patch->input, patch->channels) && can_load_words(weights->values, 0);
    const uint32_t whole = patch->tap_count && is_aligned ? patch->channels / 4 * 4 : 0;
    int8_t *results = output;
    for (uint32_t channel = 0; channel < whole;) {
        union {
            depthwise_job job;
            uint32_t sums[4];
        } shared = {{
            (int32_t)(channel - whole),
            weights->mantissas + whole,
            weights->exponents + whole,
            2 * weights->output_zero_point + 1,
            results + whole,
            (const int32_t *)weights->bias + whole,
            blocks_skipped(patch->tap_count) * TAP_BLOCK_BYTES,
            patch->taps,
            patch->input + channel,
            (const int8_t *)weights->values + patch->first_weight + channel,
            offset_for(weights->input_zero_point),
            patch->taps + patch->tap_count,
        }};
        channel = whole + (uint32_t)convolve_while_shrinking(&shared.job);
        for (uint32_t i = 0; i < 4 && channel < whole; i++, channel++)
            results[channel] = finish_sum(weights, channel, shared.sums[i]);
    }
    if (whole < patch->channels)
        depthwise_from(whole, weights, patch, results);
}

void midge_mcu_sum_taps_q16(const int8_t *values, const midge_mcu_patch *patch, uint32_t first,
                            uint32_t count, int32_t *sums) {
    const midge_mcu_tap *end = patch->taps + patch->tap_count;
    for (; count >= 4 && patch->tap_count; count -= 4, first += 4) {
        const int8_t *inputs = patch->input + first * sizeof(int16_t);
        const int8_t *weights = values + patch->first_weight / 2 + first;
        const midge_mcu_tap *tap = patch->taps;
        int32_t a = 0, b = 0, c = 0, d = 0;
        do {
            const pairs wide = widen(load_word(weights + tap->weights / 2));
            const int8_t *input = inputs + tap->input;
            __asm__("smlabb %0, %2, %3, %0\nsmlatb %1, %2, %4, %1"
                    : "+&r"(a), "+r"(b)
                    : "r"(load_word(input)), "r"(wide.even), "r"(wide.odd));
            __asm__("smlabt %0, %2, %3, %0\nsmlatt %1, %2, %4, %1"
                    : "+&r"(c), "+r"(d)
                    : "r"(load_word(input + 4)), "r"(wide.even), "r"(wide.odd));
        } while (++tap != end);
        *sums++ = a, *sums++ = b, *sums++ = c, *sums++ = d;
    }
    sum_taps_singly(values, patch, first, count, sums);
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

#endif
