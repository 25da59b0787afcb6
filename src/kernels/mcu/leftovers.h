// Loops over windows that compute one channel at a time. Every set of kernels uses them for the
// channels that are left after its own loops. Accumulators are unsigned, so that overflow wraps as
// it does in the assembly.

#ifndef MIDGE_KERNELS_MCU_LEFTOVERS_H
#define MIDGE_KERNELS_MCU_LEFTOVERS_H

#include <string.h>

#include "kernels/mcu/scalar.h"

static inline int8_t finish_sum(const midge_mcu_weights *weights, uint32_t channel, uint32_t sum) {
    return scalar_to_int8((int32_t)sum, multiplier_at(weights, channel),
                          weights->output_zero_point);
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

// The next two functions compute the int8 channels from `first` on.

static inline void depthwise_from(uint32_t first, const midge_mcu_weights *weights,
                                  const midge_mcu_patch *patch, int8_t *output) {
    const midge_mcu_tap *end = patch->taps + patch->tap_count;
    const int32_t zero_point = weights->input_zero_point;
    for (uint32_t channel = first; channel < patch->channels; channel++) {
        const int8_t *input = patch->input + channel;
        const int8_t *values = (const int8_t *)weights->values + patch->first_weight + channel;
        uint32_t sum = ((const uint32_t *)weights->bias)[channel];
        for (const midge_mcu_tap *tap = patch->taps; tap < end; tap++)
            sum += (uint32_t)((input[tap->input] - zero_point) * values[tap->weights]);
        output[channel] = finish_sum(weights, channel, sum);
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

// The inputs of an int16 tap. Its offsets count bytes, so that of its int8 weights must be halved.
static MIDGE_ALWAYS_INLINE const int16_t *tap_inputs_q16(const midge_mcu_patch *patch,
                                                         const midge_mcu_tap *tap) {
    return (const int16_t *)(const void *)(patch->input + tap->input);
}

// midge_mcu_sum_taps_q16, one channel at a time.
static inline void sum_taps_singly(const int8_t *values, const midge_mcu_patch *patch,
                                   uint32_t first, uint32_t count, int32_t *sums) {
    const midge_mcu_tap *end = patch->taps + patch->tap_count;
    values += patch->first_weight / 2;
    for (uint32_t channel = first; channel < first + count; channel++) {
        int32_t sum = 0;
        for (const midge_mcu_tap *tap = patch->taps; tap < end; tap++)
            sum += tap_inputs_q16(patch, tap)[channel] * values[tap->weights / 2 + channel];
        *sums++ = sum;
    }
}

#endif
