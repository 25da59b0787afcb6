// The kernels that convert between float32 and float16 or bfloat16.

#ifndef MIDGE_KERNELS_GENERIC_CASTS_H
#define MIDGE_KERNELS_GENERIC_CASTS_H

#include "kernels/generic/halves.h"

#define CAST_KERNELS(type)                                                                         \
    static void cast_from_##type(const uint8_t *input, uint8_t *output, size_t total) {            \
        FOR_PIECES(total, LANES,                                                                   \
                   store_floats(output + first * sizeof(float),                                    \
                                f32_from_##type(load_part(input + 2 * first, 2 * count)), count)); \
    }                                                                                              \
    static void cast_to_##type(const uint8_t *input, uint8_t *output, size_t total) {              \
        FOR_PIECES(total, LANES,                                                                   \
                   store_part(output + 2 * first,                                                  \
                              f32_to_##type(load_floats(input + first * sizeof(float), count)),    \
                              2 * count));                                                         \
    }

CAST_KERNELS(float16)
CAST_KERNELS(bfloat16)

#endif
