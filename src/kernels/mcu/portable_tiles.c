// Products of tiles, for any processor. A tile is int16 [depth, pixel], with the zero point
// subtracted.

#include "kernels/mcu/leftovers.h"

#if MIDGE_MCU_KERNELS == MIDGE_MCU_PORTABLE

void midge_mcu_load_tile_q8(const midge_mcu_weights *weights, void *tile, uint32_t pixel,
                            const void *input) {
    const int32_t zero_point = weights->input_zero_point;
    const int8_t *next = input, *end = next + weights->depth;
    int16_t *wide = (int16_t *)tile + pixel;
    for (size_t i = 0; next != end; i += MIDGE_MCU_TILE_PIXELS)
        wide[i] = (int16_t)(*next++ - zero_point);
}

void midge_mcu_load_tile_q16(const midge_mcu_weights *weights, void *tile, uint32_t pixel,
                             const void *input) {
    int16_t *wide = (int16_t *)tile + pixel;
    for (size_t i = 0; i < weights->depth; i++)
        wide[i * MIDGE_MCU_TILE_PIXELS] = ((const int16_t *)input)[i];
}

#if defined(__GNUC__) && defined(__ARM_ARCH_6M__) && defined(__ARMEL__)

// Adds the weight in r3 times the next two inputs to two sums.
#define TIMES_PAIR(first, second)                                                                  \
    "ldm r2!, {r4}\n"                                                                              \
    "sxth r5, r4\n"                                                                                \
    "muls r5, r3, r5\n"                                                                            \
    "add " first ", r5\n"                                                                          \
    "asrs r4, r4, #16\n"                                                                           \
    "muls r4, r3, r4\n"                                                                            \
    "add " second ", r4\n"

// A Cortex-M0 multiplies in only eight of its registers, so compilers keep the sums on the stack.
void midge_mcu_sum_tile_q16(const int8_t *row, uint32_t count, const int16_t *tile, int32_t *sums) {
    register const int8_t *end __asm__("r0") = row + count;
    register uint32_t index __asm__("r1") = 0 - count;
    register const int16_t *inputs __asm__("r2") = tile;
    register int32_t *results __asm__("r3") = sums;
    // clang-format off
    __asm__ volatile(
        ".syntax unified\n"
        "push {r3, r7}\n" // r7 may be the frame pointer, which cannot be listed as clobbered.
        "movs r6, #0\n"
        "movs r7, #0\n"
        "mov r12, r6\n"
        "mov lr, r6\n"
        "1: ldrsb r3, [r0, r1]\n"
        TIMES_PAIR("r6", "r7") TIMES_PAIR("r12", "lr")
        "adds r1, #1\n"
        "bne 1b\n"
        "pop {r3}\n"
        "stm r3!, {r6, r7}\n"
        "mov r4, r12\n"
        "mov r5, lr\n"
        "stm r3!, {r4, r5}\n"
        "pop {r7}\n"
        : "+l"(index), "+l"(inputs), "+l"(results)
        : "l"(end)
        : "r4", "r5", "r6", "r12", "lr", "cc", "memory");
    // clang-format on
}

#else

typedef struct {
    uint32_t a, b, c, d; // They are unsigned, so that overflow wraps as it does in the assembly.
} pixel_sums;

static MIDGE_ALWAYS_INLINE void add_weighted(pixel_sums *sums, const int16_t *inputs,
                                             int32_t weight) {
    sums->a += (uint32_t)(inputs[0] * weight);
    sums->b += (uint32_t)(inputs[1] * weight);
    sums->c += (uint32_t)(inputs[2] * weight);
    sums->d += (uint32_t)(inputs[3] * weight);
}

// It is unrolled by hand, since firmware is often built for size.
static MIDGE_ALWAYS_INLINE pixel_sums sum_pixels(const int8_t *row, uint32_t count,
                                                 const int16_t *inputs, uint32_t start) {
    pixel_sums sums = {start, start, start, start};
    const int8_t *end = row + count;
    for (uint32_t rest = count % 4; rest; rest--, inputs += 4)
        add_weighted(&sums, inputs, *row++);
    if (row != end) {
        do {
            add_weighted(&sums, inputs, row[0]);
            add_weighted(&sums, inputs + 4, row[1]);
            add_weighted(&sums, inputs + 8, row[2]);
            add_weighted(&sums, inputs + 12, row[3]);
            inputs += 16;
        } while ((row += 4) != end);
    }
    return sums;
}

void midge_mcu_sum_tile_q16(const int8_t *row, uint32_t count, const int16_t *tile, int32_t *sums) {
    const pixel_sums found = sum_pixels(row, count, tile, 0);
    sums[0] = (int32_t)found.a, sums[1] = (int32_t)found.b;
    sums[2] = (int32_t)found.c, sums[3] = (int32_t)found.d;
}

#endif

// A tile of int8 is the same as one of int16.
void midge_mcu_multiply_tile_q8(const midge_mcu_weights *weights, const void *tile, uint32_t pixels,
                                void *output) {
    const midge_mcu_weights own = *weights; // Stores of bytes might change the original.
    const int8_t *row = own.values;
    for (uint32_t channel = 0; channel < own.channels; channel++, row += own.depth) {
        int32_t sums[MIDGE_MCU_TILE_PIXELS];
        midge_mcu_sum_tile_q16(row, own.depth, tile, sums);
        const midge_multiplier multiplier = multiplier_at(&own, channel);
        const uint32_t bias = ((const uint32_t *)own.bias)[channel];
        const int32_t *sum = sums, *end = sums + MIDGE_MIN(pixels, MIDGE_COUNT(sums));
        size_t place = channel;
        do {
            ((int8_t *)output)[place] =
                scalar_to_int8((int32_t)((uint32_t)*sum + bias), multiplier, own.output_zero_point);
            place += own.channels;
        } while (++sum < end);
    }
}

#endif
