// Depthwise convolutions and pools, with Helium.

#include "kernels/mcu/kernels.h"

#if MIDGE_MCU_KERNELS == MIDGE_MCU_HELIUM

#include "kernels/mcu/helium.h"

void midge_mcu_gather(const midge_mcu_patch *patch, int8_t *window) {
    const int8_t *input = patch->input;
    const uint32_t bytes = patch->columns * patch->channels;
    const midge_mcu_tap *end = patch->taps + patch->tap_count;
    window += patch->first_weight;
    for (const midge_mcu_tap *tap = patch->taps; tap < end; tap++) {
        const int8_t *from = input + tap->input;
        int8_t *to = window + tap->weights;
        MIDGE_HELIUM_COPY(from, to, bytes, 16);
    }
}

// The assembly loads the members up to `channels` into r3 to r12, and keeps r11 on the job.
typedef struct {
    int32_t input_zero_point;
    const int8_t *input;
    const int8_t *values;
    int8_t *output;
    const int8_t *exponents;
    const int32_t *biases;
    const int32_t *mantissas;
    uint32_t channels;
    const midge_mcu_tap *taps; // At offset 32.
    uint32_t tap_count;
    int32_t output_zero_point; // 40
} channels_job;

// Eight channels take two registers: the widening multiplies split them into even and odd channels.
#define START_SUMS(even, odd)                                                                      \
    "vld20.32 {" even ", " odd "}, [r8]\n"                                                         \
    "vld21.32 {" even ", " odd "}, [r8]!\n"

// Starts a loop in which r0 and r1 point at each tap's inputs and weights.
#define FOR_EACH_TAP                                                                               \
    "ldrd r2, r0, [r11, #32]\n"                                                                    \
    "dls lr, r0\n"                                                                                 \
    "2: ldrd r0, r1, [r2], #8\n"                                                                   \
    "add r0, r4\n"                                                                                 \
    "add r1, r5\n"

#define ADD_PRODUCTS(even, odd, offset)                                                            \
    "vldrb.s16 q0, [r0, #" offset "]\n"                                                            \
    "vsub.i16 q0, q0, r3\n"                                                                        \
    "vldrb.s16 q1, [r1, #" offset "]\n"                                                            \
    "vmullb.s16 q2, q0, q1\n"                                                                      \
    "vadd.i32 " even ", " even ", q2\n"                                                            \
    "vmullt.s16 q2, q0, q1\n"                                                                      \
    "vadd.i32 " odd ", " odd ", q2\n"

#define END_OF_TAPS                                                                                \
    "le lr, 2b\n"                                                                                  \
    "movs r0, #1\n"                                                                                \
    "ldr r1, [r11, #40]\n"

// lanes_rescale_each for eight channels, which it then stores. A shift reads the low byte of a
// lane, which has the even channel's exponent, and the lane's sign is the odd one's. VREV32 swaps
// the two. With 1 in r0, VQDMLAH subtracts 1 wherever its other factor is negative.
#define STORE_CHANNELS(even, odd)                                                                  \
    "vldrb.s16 q2, [r7], #8\n"                                                                     \
    "vshr.s16 q3, q2, #15\n"                                                                       \
    "vld20.32 {q0, q1}, [r10]\n"                                                                   \
    "vand q3, q3, q2\n" /* The right shifts. */                                                    \
    "vld21.32 {q0, q1}, [r10]!\n"                                                                  \
    "vsub.i16 q2, q2, q3\n" /* The left shifts. */                                                 \
    "vqshl.s32 " even ", " even ", q2\n"                                                           \
    "vrev32.16 q2, q2\n"                                                                           \
    "vqrdmulh.s32 " even ", " even ", q0\n"                                                        \
    "vqshl.s32 " odd ", " odd ", q2\n"                                                             \
    "vqrdmulh.s32 " odd ", " odd ", q1\n"                                                          \
    "vrev32.16 q2, q3\n"                                                                           \
    "vand q0, " even ", q2\n"                                                                      \
    "vqdmlah.s32 " even ", q0, r0\n"                                                               \
    "vand q1, " odd ", q3\n"                                                                       \
    "vqdmlah.s32 " odd ", q1, r0\n"                                                                \
    "vrshl.s32 " even ", " even ", q3\n"                                                           \
    "vrshl.s32 " odd ", " odd ", q2\n"                                                             \
    "vqmovnb.s32 q0, " even "\n"                                                                   \
    "vqmovnt.s32 q0, " odd "\n"                                                                    \
    "vqadd.s16 q0, q0, r1\n"                                                                       \
    "vqmovnb.s16 q0, q0\n"                                                                         \
    "vstrb.16 q0, [r6], #8\n"

// Takes 16 channels at a time, and then 8.
void midge_mcu_depthwise_q8(const midge_mcu_weights *weights, const midge_mcu_patch *patch,
                            void *output) {
    const uint32_t whole = patch->tap_count ? patch->channels / 8 * 8 : 0;
    const channels_job job = {
        weights->input_zero_point,
        patch->input,
        (const int8_t *)weights->values + patch->first_weight,
        output,
        weights->exponents,
        weights->bias,
        weights->mantissas,
        whole,
        patch->taps,
        patch->tap_count,
        weights->output_zero_point,
    };
    register const channels_job *r0 __asm__("r0") = &job;
    // clang-format off
    __asm__ volatile(
        MIDGE_ASM_SAVE
        "mov r11, r0\n"
        "ldm r0, {r3-r8, r10, r12}\n"
        "subs r12, #16\n"
        "blo 3f\n"
        "1:" START_SUMS("q4", "q5") START_SUMS("q6", "q7")
        FOR_EACH_TAP ADD_PRODUCTS("q4", "q5", "0") ADD_PRODUCTS("q6", "q7", "8") END_OF_TAPS
        STORE_CHANNELS("q4", "q5") STORE_CHANNELS("q6", "q7")
        "adds r4, #16\n"
        "adds r5, #16\n"
        "subs r12, #16\n"
        "bhs 1b\n"
        "3: tst r12, #8\n"
        "beq 4f\n"
        START_SUMS("q4", "q5")
        FOR_EACH_TAP ADD_PRODUCTS("q4", "q5", "0") END_OF_TAPS
        STORE_CHANNELS("q4", "q5")
        "4:" MIDGE_ASM_RESTORE
        : "+r"(r0) : : MIDGE_ASM_CLOBBERS, "q0", "q1", "q2", "q3", "q4", "q5", "q6", "q7");
    // clang-format on
    if (whole < patch->channels)
        depthwise_from(whole, weights, patch, output);
}

void midge_mcu_sum_taps_q16(const int8_t *values, const midge_mcu_patch *patch, uint32_t first,
                            uint32_t count, int32_t *sums) {
    for (; count >= 8 && patch->tap_count; count -= 8, first += 8, sums += 8) {
        const midge_mcu_tap *tap = patch->taps;
        uint32_t x, w; // A widening load takes only a low register, which is what "l" asks for.
        __asm__ volatile("vmov.i32 q2, #0\n"
                         "vmov.i32 q3, #0\n"
                         "dls lr, %[count]\n"
                         "1: ldrd %[x], %[w], [%[tap]], #8\n"
                         "add %[x], %[input]\n"
                         "vldrh.16 q0, [%[x]]\n"
                         "add %[w], %[values], %[w], lsr #1\n"
                         "vldrb.s16 q1, [%[w]]\n"
                         "vmullb.s16 q4, q0, q1\n"
                         "vadd.i32 q2, q2, q4\n"
                         "vmullt.s16 q4, q0, q1\n"
                         "vadd.i32 q3, q3, q4\n"
                         "le lr, 1b\n"
                         "vst20.32 {q2, q3}, [%[sums]]\n"
                         "vst21.32 {q2, q3}, [%[sums]]"
                         : [tap] "+&r"(tap), [x] "=&r"(x), [w] "=&l"(w)
                         : [count] "r"(patch->tap_count), [sums] "r"(sums),
                           [input] "r"(patch->input + first * sizeof(int16_t)),
                           [values] "r"(values + patch->first_weight / 2 + first)
                         : "lr", "q0", "q1", "q2", "q3", "q4", "memory");
    }
    sum_taps_singly(values, patch, first, count, sums);
}

void midge_mcu_max_pool(const midge_mcu_patch *patch, int8_t *output) {
    const uint32_t channels = patch->channels;
    for (uint32_t channel = 0; channel < channels; channel += VECTOR_BYTES) {
        const mve_pred16_t lanes = vctp8q(channels - channel);
        int8x16_t max = vdupq_n_s8(INT8_MIN);
        for (uint32_t row = 0; row < patch->tap_count; row++) {
            const int8_t *input = patch->input + patch->taps[row].input + channel;
            for (uint32_t column = 0; column < patch->columns; column++)
                max = vmaxq_s8(max, vldrbq_z_s8(input + column * channels, lanes));
        }
        vstrbq_p_s8(output + channel, max, lanes);
    }
}

void midge_mcu_average_pool(const midge_mcu_patch *patch, int8_t *output) {
    const uint32_t channels = patch->channels, whole = channels / 4 * 4;
    for (uint32_t channel = 0; channel < whole; channel += 4) {
        int32x4_t sums = vdupq_n_s32(0);
        for (uint32_t row = 0; row < patch->tap_count; row++) {
            const int8_t *input = patch->input + patch->taps[row].input + channel;
            for (uint32_t column = 0; column < patch->columns; column++)
                sums = vaddq_s32(sums, vldrbq_s32(input + column * channels));
        }
        output[channel] = average_of(vgetq_lane_s32(sums, 0), patch);
        output[channel + 1] = average_of(vgetq_lane_s32(sums, 1), patch);
        output[channel + 2] = average_of(vgetq_lane_s32(sums, 2), patch);
        output[channel + 3] = average_of(vgetq_lane_s32(sums, 3), patch);
    }
    pool_from(whole, false, patch, output);
}

#endif
