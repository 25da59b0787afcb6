// Products of tiles, with Helium. A tile holds 16 bytes of each pixel in turn.

#include "kernels/mcu/kernels.h"

#if MIDGE_MCU_KERNELS == MIDGE_MCU_HELIUM

#include "kernels/mcu/helium.h"

static MIDGE_ALWAYS_INLINE void load_tile_bytes(int8_t *tile, uint32_t pixel, const void *input,
                                                uint32_t bytes) {
    int8_t *part = tile + pixel * VECTOR_BYTES;
    MIDGE_HELIUM_COPY(input, part, bytes, 64);
}

void midge_mcu_load_tile_q8(const midge_mcu_weights *weights, void *tile, uint32_t pixel,
                            const void *input) {
    load_tile_bytes(tile, pixel, input, weights->depth);
}

void midge_mcu_load_tile_q16(const midge_mcu_weights *weights, void *tile, uint32_t pixel,
                             const void *input) {
    load_tile_bytes(tile, pixel, input, weights->depth * sizeof(int16_t));
}

typedef struct {
    // The assembly keeps these on its stack.
    uint32_t overshoot; // How far the loop over a row goes past its end.
    const void *tile;
    uint32_t depth;
    int32_t input_zero_point;
    // It keeps these in r1, r5, r7, and r10 to r12.
    uintptr_t row; // Plus `overshoot`.
    const int32_t *biases;
    const int32_t *mantissas;
    const int8_t *exponents;
    int8_t *output;
    const int8_t *output_end;
} pixels_job;

// Accumulators must be in even-numbered registers.
#define TIMES_PIXELS(bits, inputs, a, b, c, d)                                                     \
    ".irp sum, " a ", " b ", " c ", " d "\n"                                                       \
    "vldrb.8 q1, [" inputs "], #16\n"                                                              \
    "vmladava.s" bits " \\sum, q0, q1\n"                                                           \
    ".endr\n"

// The loop over channels. The three arguments are assembly for before, in and after the loop over a
// row, which must leave 1 in r8. With that factor, VQDMLAH subtracts 1 from negative values, so
// that VRSHL rounds ties away from zero.
// clang-format off
#define MULTIPLY_TILE(before_row, in_row, after_row)                                               \
    __asm__ volatile(                                                                              \
        MIDGE_ASM_SAVE                                                                             \
        "ldm r0!, {r1-r4}\n"                                                                       \
        "push {r1-r4}\n"                                                                           \
        "ldm r0, {r1, r5, r7, r10-r12}\n"                                                          \
        "mov r8, #1\n"                                                                             \
        "1: ldm sp, {r2, r3, lr}\n"                                                                 \
        "subs r1, r2\n"                                                                            \
        "ldr r0, [r5], #4\n"                                                                       \
        "mov r2, r0\n"                                                                             \
        "mov r4, r0\n"                                                                             \
        "mov r6, r0\n"                                                                             \
        before_row                                                                                 \
        "dlstp.8 lr, lr\n"                                                                         \
        "2: vldrb.8 q0, [r1], #16\n"                                                               \
        in_row                                                                                     \
        TIMES_PIXELS("8", "r3", "r0", "r2", "r4", "r6")                                            \
        "letp lr, 2b\n"                                                                            \
        "vmov q0[2], q0[0], r0, r4\n"                                                              \
        "vmov q0[3], q0[1], r2, r6\n"                                                              \
        after_row                                                                                  \
        "ldr r0, [r7], #4\n"                                                                       \
        "ldrsb r2, [r10], #1\n"                                                                    \
        "cmp r2, #0\n"                                                                             \
        "bge 4f\n"                                                                                 \
        "vqrdmulh.s32 q0, q0, r0\n"                                                                \
        "vqdmlah.s32 q0, q0, r8\n"                                                                 \
        "vrshl.s32 q0, r2\n"                                                                       \
        "3: vqmovnb.s32 q0, q0\n"                                                                  \
        "vqadd.s16 q0, q0, %q[zero_point]\n"                                                       \
        "vqmovnb.s16 q0, q0\n"                                                                     \
        "vstrb.32 q0, [r11, %q[offsets]]\n"                                                        \
        "add r11, #1\n"                                                                            \
        "cmp r11, r12\n"                                                                           \
        "bne 1b\n"                                                                                 \
        "b 5f\n"                                                                                   \
        "4: vqshl.s32 q0, r2\n"                                                                    \
        "vqrdmulh.s32 q0, q0, r0\n"                                                                \
        "b 3b\n"                                                                                   \
        "5: add sp, #16\n"                                                                         \
        MIDGE_ASM_RESTORE                                                                          \
        : "+r"(r0) : [offsets] "w"(offsets), [zero_point] "w"(zero_point)                          \
        : MIDGE_ASM_CLOBBERS, "q0", "q1")
// clang-format on

void midge_mcu_multiply_tile_q8(const midge_mcu_weights *weights, const void *tile, uint32_t pixels,
                                void *output) {
    const uint32x4_t lanes = vminq_u32(vidupq_n_u32(0, 1), vdupq_n_u32(pixels - 1));
    const uint32x4_t offsets = vmulq_n_u32(lanes, weights->channels);
    const int16x8_t zero_point = vdupq_n_s16((int16_t)weights->output_zero_point);
    const uint32_t overshoot = (0 - weights->depth) % VECTOR_BYTES;
    const pixels_job job = {
        overshoot,
        tile,
        weights->depth,
        weights->input_zero_point,
        (uintptr_t)weights->values + overshoot,
        weights->bias,
        weights->mantissas,
        weights->exponents,
        output,
        (const int8_t *)output + weights->channels,
    };
    register const pixels_job *r0 __asm__("r0") = &job;
    // Inputs less their zero point do not fit in bytes, so the sum of the row corrects for it.
    if (job.input_zero_point)
        MULTIPLY_TILE("mov r8, #0\n", "vaddva.s8 r8, q0\n",
                      "ldr r0, [sp, #12]\n"
                      "mul r0, r0, r8\n"
                      "vsub.i32 q0, q0, r0\n"
                      "mov r8, #1\n");
    else
        MULTIPLY_TILE("", "", "");
}

void midge_mcu_sum_tile_q16(const int8_t *row, uint32_t count, const int16_t *tile, int32_t *sums) {
    int32_t a = 0, b = 0, c = 0, d = 0;
    __asm__("dlstp.16 lr, %[count]\n"
            "1: vldrb.s16 q0, [%[row]], #8\n"                             //
            TIMES_PIXELS("16", "%[tile]", "%[a]", "%[b]", "%[c]", "%[d]") //
            "letp lr, 1b"
            : [a] "+&Te"(a), [b] "+&Te"(b), [c] "+&Te"(c), [d] "+&Te"(d), [row] "+&l"(row),
              [tile] "+&r"(tile)
            : [count] "r"(count)
            : "lr", "q0", "q1", "memory");
    sums[0] = a, sums[1] = b, sums[2] = c, sums[3] = d;
}

#endif
