// Products of tiles, with the DSP extension. A tile is an array of `pairs`, as [depth / 4, pixel],
// with the zero point subtracted.

#include "kernels/mcu/kernels.h"

#if MIDGE_MCU_KERNELS == MIDGE_MCU_DSP

#include "kernels/mcu/dsp.h"

void midge_mcu_load_tile_q8(const midge_mcu_weights *weights, void *tile, uint32_t pixel,
                            const void *input) {
    widen_q8(input, weights->depth, weights->input_zero_point, (pairs *)tile + pixel,
             MIDGE_MCU_TILE_PIXELS);
}

void midge_mcu_load_tile_q16(const midge_mcu_weights *weights, void *tile, uint32_t pixel,
                             const void *input) {
    widen_q16(input, weights->depth, (pairs *)tile + pixel, MIDGE_MCU_TILE_PIXELS);
}

// Adds four weights in r10 times the next inputs from r12 to the sums in r0 to r3. One LDM of four
// words takes 5 cycles on a Cortex-M4, where two LDRD take 6.
#define TIMES_FOUR_WEIGHTS                                                                         \
    "sxtb16 r8, r10\n"                                                                             \
    "sxtb16 r10, r10, ror #8\n"                                                                    \
    "ldm.w r12!, {r4-r7}\n"                                                                        \
    "smlad r0, r4, r8, r0\n"                                                                       \
    "smlad r0, r5, r10, r0\n"                                                                      \
    "smlad r1, r6, r8, r1\n"                                                                       \
    "smlad r1, r7, r10, r1\n"                                                                      \
    "ldm.w r12!, {r4-r7}\n"                                                                        \
    "smlad r2, r4, r8, r2\n"                                                                       \
    "smlad r2, r5, r10, r2\n"                                                                      \
    "smlad r3, r6, r8, r3\n"                                                                       \
    "smlad r3, r7, r10, r3\n"

// The loop over whole words of the row in r11, until the inputs reach lr. It starts r4 bytes in.
#define TILE_BLOCK "ldr.w r10, [r11], #4\n" TIMES_FOUR_WEIGHTS
#define TILE_WORDS                                                                                 \
    MIDGE_DSP_ENTER_LOOP("r4")                                                                     \
    TILE_BLOCK TILE_BLOCK TILE_BLOCK TILE_BLOCK "cmp r12, lr\nbne.w "                              \
                                                "2b\n"
enum { TILE_BLOCK_BYTES = 13 * 4, TILE_WORDS_BYTES = 4 * TILE_BLOCK_BYTES + 6 };

// The same for the r4 weights that are left, which are loaded a byte at a time.
#define TILE_BYTES                                                                                 \
    "mov lr, r4\n"                                                                                 \
    "5: cmp lr, #4\n"                                                                              \
    "ite hi\n"                                                                                     \
    "movhi r4, #4\n"                                                                               \
    "movls r4, lr\n"                                                                               \
    "add r11, r4\n"                                                                                \
    "mov r5, r11\n"                                                                                \
    "mov r10, #0\n"                                                                                \
    "6: ldrb r6, [r5, #-1]!\n"                                                                     \
    "orr r10, r6, r10, lsl #8\n"                                                                   \
    "subs r4, #1\n"                                                                                \
    "bne 6b\n" TIMES_FOUR_WEIGHTS "subs lr, #4\n"                                                  \
    "bgt 5b\n"

// Where the assembly starts its loop over words, in bytes from label 2.
static MIDGE_ALWAYS_INLINE uint32_t entry_for(uint32_t words) {
    return words ? blocks_skipped(words) * TILE_BLOCK_BYTES : TILE_WORDS_BYTES;
}

// The assembly copies this to its stack. The comments give the offsets.
typedef struct {
    uint32_t rest;   // 0: the weights of a row that are not loaded as words.
    int32_t channel; // 4: counts up to 0, since the arrays' pointers are their ends.
    const int32_t *mantissas;
    const int8_t *exponents;
    int32_t zero_point;                     // 16: in the form that MIDGE_DSP_FINISH takes.
    int8_t *outputs[MIDGE_MCU_TILE_PIXELS]; // 20
    uint32_t entry;                         // 36
    const int32_t *biases;
    const pairs *inputs; // 44
    const pairs *inputs_end;
    const int8_t *row; // 52: not copied.
} tile_job;

#define FOR_EACH_SUM(text) ".irp sum, r0, r1, r2, r3\n" text ".endr\n"

void midge_mcu_multiply_tile_q8(const midge_mcu_weights *weights, const void *tile, uint32_t pixels,
                                void *output) {
    const uint32_t channels = weights->channels, last = pixels * channels;
    const uint32_t words = can_load_words(weights->values, weights->depth) ? weights->depth / 4 : 0;
    int8_t *results = output;
    const tile_job job = {
        weights->depth - 4 * words,
        -(int32_t)channels,
        weights->mantissas + channels,
        weights->exponents + channels,
        2 * weights->output_zero_point + 1,
        {results + channels, results + MIDGE_MIN(2 * channels, last),
         results + MIDGE_MIN(3 * channels, last), results + last},
        entry_for(words),
        (const int32_t *)weights->bias + channels,
        tile,
        (const pairs *)tile + words * MIDGE_MCU_TILE_PIXELS,
        weights->values,
    };
    register const tile_job *r0 __asm__("r0") = &job;
    // clang-format off
    __asm__ volatile(
        MIDGE_ASM_SAVE
        "adds r0, #4\n"
        "ldm r0, {r1-r8, r10-r12, lr}\n"
        "push {r1-r8, r10-r12, lr}\n"
        "ldr r11, [r0, #48]\n"
        "ldr r0, [r0, #-4]\n"
        "push {r0}\n"
        "mov r5, r1\n"

        "1: ldrd r4, r0, [sp, #36]\n" // Starts the channel in r5.
        "ldrd r12, lr, [sp, #44]\n"
        "ldr r0, [r0, r5, lsl #2]\n"
        "mov r1, r0\n"
        "mov r2, r0\n"
        "mov r3, r0\n"
        TILE_WORDS
        "ldm sp, {r4-r8}\n"
        "cbnz r4, 7f\n"

        "3: ldr r6, [r6, r5, lsl #2]\n"
        "lsls r6, #1\n"
        "ldrsb r7, [r7, r5]\n"
        "mvns r7, r7\n"
        "bmi 8f\n"
        "31:\n"
        FOR_EACH_SUM(MIDGE_DSP_FINISH("\\sum", "r6", "r7", "r8"))
        "4: ldrd r6, r7, [sp, #20]\n"
        "strb r0, [r6, r5]\n"
        "strb r1, [r7, r5]\n"
        "ldrd r6, r7, [sp, #28]\n"
        "strb r2, [r6, r5]\n"
        "strb r3, [r7, r5]\n"
        "adds r5, #1\n"
        "str r5, [sp, #4]\n"
        "bne 1b\n"
        "b 9f\n"

        "7:\n"
        TILE_BYTES
        "ldm sp, {r4-r8}\n"
        "b 3b\n"

        // The exponent is 0 or more. With a mantissa of 0, the usual path shifts every bit out.
        "8: cmp r6, #0\n"
        "beq 31b\n"
        "b 82f\n"
        "81:\n"
        FOR_EACH_SUM("qadd \\sum, \\sum, \\sum\n")
        "82: adds r7, #1\n"
        "bne 81b\n"
        "asr r8, r8, #1\n"
        FOR_EACH_SUM("smmlar \\sum, \\sum, r6, \\sum\n"
                     "qadd \\sum, \\sum, r8\n"
                     "ssat \\sum, #8, \\sum\n")
        "b 4b\n"

        "9: add sp, #52\n"
        MIDGE_ASM_RESTORE
        : "+r"(r0) : : MIDGE_ASM_CLOBBERS);
    // clang-format on
}

// NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes the sums.
void midge_mcu_sum_tile_q16(const int8_t *row, uint32_t count, const int16_t *tile, int32_t *sums) {
    const uint32_t words = can_load_words(row, 0) ? count / 4 : 0;
    const struct {
        uint32_t rest;
        int32_t *sums;
        uint32_t entry;
        const int8_t *row;
        const int16_t *inputs;
        const int16_t *inputs_end;
    } job = {count - 4 * words,
             sums,
             entry_for(words),
             row,
             tile,
             tile + 4 * words * MIDGE_MCU_TILE_PIXELS};
    register const void *r0 __asm__("r0") = &job;
    // clang-format off
    __asm__ volatile(
        MIDGE_ASM_SAVE
        "ldm r0, {r1, r2, r4, r11, r12, lr}\n"
        "push {r1, r2}\n"
        FOR_EACH_SUM("movs \\sum, #0\n")
        TILE_WORDS
        "pop {r4}\n"
        "cbz r4, 9f\n"
        TILE_BYTES
        "9: pop {r4}\n"
        "stm r4, {r0-r3}\n"
        MIDGE_ASM_RESTORE
        : "+r"(r0) : : MIDGE_ASM_CLOBBERS);
    // clang-format on
}

#endif
