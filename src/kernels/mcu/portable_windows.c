// Depthwise convolutions and pools, in plain C.

#include "kernels/mcu/leftovers.h"

#if MIDGE_MCU_KERNELS == MIDGE_MCU_PORTABLE

void midge_mcu_gather(const midge_mcu_patch *patch, int8_t *window) {
    gather_rows(patch, window);
}

// Adds the products of four channels to `sums`. They share the loads of each tap's offsets.
static void sum_four_channels(const midge_mcu_patch *patch, const int8_t *inputs,
                              const int8_t *values, int32_t zero_point, uint32_t *sums) {
    const midge_mcu_tap *tap = patch->taps, *end = tap + patch->tap_count;
    uint32_t a = sums[0], b = sums[1], c = sums[2], d = sums[3];
    do {
        const int8_t *x = inputs + tap->input, *w = values + tap->weights;
        a += (uint32_t)((x[0] - zero_point) * w[0]);
        b += (uint32_t)((x[1] - zero_point) * w[1]);
        c += (uint32_t)((x[2] - zero_point) * w[2]);
        d += (uint32_t)((x[3] - zero_point) * w[3]);
    } while (++tap != end);
    sums[0] = a, sums[1] = b, sums[2] = c, sums[3] = d;
}

void midge_mcu_depthwise_q8(const midge_mcu_weights *weights, const midge_mcu_patch *patch,
                            void *output) {
    const midge_mcu_weights own = *weights; // Stores of bytes might change the original.
    const uint32_t whole = patch->tap_count ? patch->channels / 4 * 4 : 0;
    const int8_t *values = (const int8_t *)own.values + patch->first_weight;
    for (uint32_t channel = 0; channel < whole;) {
        const uint32_t *bias = (const uint32_t *)own.bias + channel;
        uint32_t sums[] = {bias[0], bias[1], bias[2], bias[3]};
        sum_four_channels(patch, patch->input + channel, values + channel, own.input_zero_point,
                          sums);
        for (size_t i = 0; i < MIDGE_COUNT(sums); i++, channel++)
            ((int8_t *)output)[channel] = scalar_to_int8(
                (int32_t)sums[i], multiplier_at(&own, channel), own.output_zero_point);
    }
    if (whole < patch->channels)
        depthwise_from(whole, weights, patch, output);
}

void midge_mcu_sum_taps_q16(const int8_t *values, const midge_mcu_patch *patch, uint32_t first,
                            uint32_t count, int32_t *sums) {
    sum_taps_singly(values, patch, first, count, sums);
}

void midge_mcu_max_pool(const midge_mcu_patch *patch, int8_t *output) {
    pool_from(0, true, patch, output);
}

void midge_mcu_average_pool(const midge_mcu_patch *patch, int8_t *output) {
    pool_from(0, false, patch, output);
}

#endif
