#include "kernels/mcu/scalar.h"

#if MIDGE_MCU_KERNELS == MIDGE_MCU_PORTABLE

// A tile is int16 [depth, pixel], with the zero point subtracted.
void midge_mcu_load_tile(const midge_mcu_weights *weights, void *tile, uint32_t pixel,
                         const int8_t *input) {
    int16_t *wide = (int16_t *)tile + pixel;
    for (size_t i = 0; i < weights->depth; i++)
        wide[i * MIDGE_MCU_TILE_PIXELS] = (int16_t)(input[i] - weights->input_zero_point);
}

void midge_mcu_multiply_tile(const midge_mcu_weights *weights, const void *tile, uint32_t pixels,
                             int8_t *output) {
    const int8_t *weight = weights->values;
    for (uint32_t channel = 0; channel < weights->channels; channel++) {
        const uint32_t bias = bias_of(weights, channel);
        uint32_t a = bias, b = bias, c = bias, d = bias;
        const int16_t *inputs = tile;
        for (const int8_t *end = weight + weights->depth; weight < end; weight++) {
            a += (uint32_t)(*inputs++ * *weight);
            b += (uint32_t)(*inputs++ * *weight);
            c += (uint32_t)(*inputs++ * *weight);
            d += (uint32_t)(*inputs++ * *weight);
        }
        const uint32_t sums[MIDGE_MCU_TILE_PIXELS] = {a, b, c, d};
        const midge_multiplier multiplier = multiplier_at(weights, channel);
        for (size_t pixel = 0; pixel < MIDGE_MIN(pixels, MIDGE_COUNT(sums)); pixel++)
            output[pixel * weights->channels + channel] =
                finish_sum(sums[pixel], multiplier, weights->output_zero_point);
    }
}

void midge_mcu_multiply_vector(const midge_mcu_weights *weights, bool is_per_channel,
                               const int8_t *input, int8_t *output) {
    const int8_t *row = weights->values;
    for (uint32_t channel = 0; channel < weights->channels; channel++, row += weights->depth) {
        const uint32_t sum = bias_of(weights, channel) +
                             sum_products(input, weights->input_zero_point, row, weights->depth);
        output[channel] = finish_sum(sum, multiplier_at(weights, is_per_channel ? channel : 0),
                                     weights->output_zero_point);
    }
}

void midge_mcu_gather(const midge_mcu_patch *patch, int8_t *window) {
    gather_rows(patch, window);
}

void midge_mcu_depthwise(const midge_mcu_weights *weights, const midge_mcu_patch *patch,
                         int8_t *output) {
    depthwise_from(0, weights, patch, output);
}

void midge_mcu_max_pool(const midge_mcu_patch *patch, int8_t *output) {
    pool_from(0, true, patch, output);
}

void midge_mcu_average_pool(const midge_mcu_patch *patch, int8_t *output) {
    pool_from(0, false, patch, output);
}

void midge_mcu_add(const midge_binary_q8 *numbers, const int8_t *a, const int8_t *b, size_t count,
                   int8_t *output) {
    for (size_t i = 0; i < count; i++)
        output[i] = (int8_t)midge_add_q8((uint8_t)a[i], (uint8_t)b[i], 1, numbers);
}

#endif
