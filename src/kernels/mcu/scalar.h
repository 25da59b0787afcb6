// Scalar loops that compute one channel at a time. The portable kernels use them throughout, and
// the DSP and Helium kernels use them for leftover channels. Accumulators are unsigned, so that
// overflow wraps as it does in the assembly.

#ifndef MIDGE_KERNELS_MCU_SCALAR_H
#define MIDGE_KERNELS_MCU_SCALAR_H

#include <string.h>

#include "kernels/mcu/kernels.h"

static MIDGE_ALWAYS_INLINE uint32_t bias_of(const midge_mcu_weights *weights, uint32_t channel) {
    return weights->bias ? (uint32_t)weights->bias[channel] : 0;
}

static MIDGE_ALWAYS_INLINE midge_multiplier multiplier_at(const midge_mcu_weights *weights,
                                                          uint32_t channel) {
    return (midge_multiplier){weights->mantissas[channel], weights->exponents[channel]};
}

static inline int8_t finish_sum(uint32_t sum, midge_multiplier multiplier, int32_t zero_point) {
    const int32_t value = midge_rescale((int32_t)sum, multiplier);
    return (int8_t)(midge_clamp(value, INT8_MIN - zero_point, INT8_MAX - zero_point) + zero_point);
}

static MIDGE_ALWAYS_INLINE uint32_t sum_products(const int8_t *input, int32_t zero_point,
                                                 const int8_t *row, size_t count) {
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (uint32_t)((input[i] - zero_point) * row[i]);
    return sum;
}

// Ties round away from zero.
static inline int8_t average_of(int32_t sum, const midge_mcu_patch *patch) {
    const int32_t area = (int32_t)(patch->tap_count * patch->columns);
    return (int8_t)((sum + (sum < 0 ? -area : area) / 2) / area);
}

static inline void gather_rows(const midge_mcu_patch *patch, int8_t *window) {
    window += patch->first_weight;
    for (const midge_mcu_tap *tap = patch->taps; tap < patch->taps + patch->tap_count; tap++)
        memcpy(window + tap->weights, patch->input + tap->input, patch->columns * patch->channels);
}

// The next two functions compute the channels from `first` on.

static inline void depthwise_from(uint32_t first, const midge_mcu_weights *weights,
                                  const midge_mcu_patch *patch, int8_t *output) {
    const midge_mcu_tap *end = patch->taps + patch->tap_count;
    const int32_t zero_point = weights->input_zero_point;
    for (uint32_t channel = first; channel < patch->channels; channel++) {
        const int8_t *input = patch->input + channel,
                     *values = weights->values + patch->first_weight + channel;
        uint32_t sum = bias_of(weights, channel);
        for (const midge_mcu_tap *tap = patch->taps; tap < end; tap++)
            sum += (uint32_t)((input[tap->input] - zero_point) * values[tap->weights]);
        output[channel] =
            finish_sum(sum, multiplier_at(weights, channel), weights->output_zero_point);
    }
}

static inline void pool_from(uint32_t first, bool is_max, const midge_mcu_patch *patch,
                             int8_t *output) {
    for (uint32_t channel = first; channel < patch->channels; channel++) {
        int32_t total = is_max ? INT8_MIN : 0;
        for (uint32_t row = 0; row < patch->tap_count; row++) {
            const int8_t *input = patch->input + patch->taps[row].input + channel;
            for (size_t column = 0; column < patch->columns; column++) {
                const int8_t value = input[column * patch->channels];
                total = is_max ? MIDGE_MAX(total, value) : total + value;
            }
        }
        output[channel] = (int8_t)(is_max ? total : average_of(total, patch));
    }
}

#endif
