// The int16 kernels, which every set builds from its own 32-bit sums. Those are added up in 64
// bits.

#include "kernels/mcu/scalar.h"

// Turns any sum into a channel's output.
static int16_t finish_q16(const midge_mcu_weights *weights, uint32_t channel, int64_t sum) {
    const midge_mcu_format *format = weights->format;
    const midge_multiplier multiplier =
        multiplier_at(weights, weights->shares_multiplier ? 0 : channel);
    sum = format->q16.is_wide ? midge_add_bias(sum, ((const int64_t *)weights->bias)[channel])
                              : sum + ((const int32_t *)weights->bias)[channel];
    const int32_t value = format->q16.is_wide ? midge_rescale_wide(sum, multiplier)
                                              : midge_rescale_sum(sum, multiplier);
    return (int16_t)scalar_clamp(value, format->q16.min, format->q16.max);
}

// Nearly every channel is *narrow*: its bias plus any sum fits 32 bits, and its multiplier is under
// 1/4. Its outputs then take far fewer instructions than finish_q16 does.
typedef struct {
    int32_t bias;
    midge_multiplier multiplier;
    bool is_narrow;
} channel_q16;

// The largest bias that can be added to any sum of so many products within 32 bits.
static int32_t room_for_bias(uint32_t terms) {
    return INT32_MAX - (int32_t)terms * (INT16_MIN * INT8_MIN);
}

static MIDGE_ALWAYS_INLINE channel_q16 channel_at(const midge_mcu_weights *weights, bool is_wide,
                                                  uint32_t channel, int32_t room) {
    const int64_t bias = is_wide ? ((const int64_t *)weights->bias)[channel]
                                 : ((const int32_t *)weights->bias)[channel];
    const midge_multiplier multiplier = multiplier_at(weights, channel);
    const bool fits = (uint64_t)bias + (uint32_t)room <= 2 * (uint32_t)room;
    return (channel_q16){(int32_t)bias, multiplier, fits && multiplier.exponent < -1};
}

static MIDGE_ALWAYS_INLINE int32_t shrink_narrow(channel_q16 own, bool is_wide, int32_t sum) {
    return is_wide ? scalar_shrink_wide(sum + own.bias, own.multiplier)
                   : scalar_shrink(sum + own.bias, own.multiplier);
}

// Computes one channel of a tile, for any depth, bias and multiplier.
static void multiply_long_row(const midge_mcu_weights *weights, uint32_t channel,
                              const int16_t *tile, uint32_t pixels, int16_t *output) {
    const uint32_t depth = weights->depth;
    const int8_t *row = (const int8_t *)weights->values + (size_t)channel * depth;
    int64_t totals[MIDGE_MCU_TILE_PIXELS] = {0};
    for (uint32_t done = 0; done < depth; done += MIDGE_MCU_MOST_Q16_TERMS) {
        int32_t sums[MIDGE_MCU_TILE_PIXELS];
        midge_mcu_sum_tile_q16(row + done, MIDGE_MIN(depth - done, MIDGE_MCU_MOST_Q16_TERMS),
                               tile + (size_t)done * MIDGE_MCU_TILE_PIXELS, sums);
        for (size_t i = 0; i < MIDGE_MCU_TILE_PIXELS; i++)
            totals[i] += sums[i];
    }
    for (size_t i = 0; i < MIDGE_MIN(pixels, MIDGE_COUNT(totals)); i++)
        output[i * weights->channels] = finish_q16(weights, channel, totals[i]);
}

void midge_mcu_multiply_tile_q16(const midge_mcu_weights *weights, const void *tile,
                                 uint32_t pixels, void *output) {
    const uint32_t depth = weights->depth, channels = weights->channels;
    const int32_t room = room_for_bias(MIDGE_MIN(depth, MIDGE_MCU_MOST_Q16_TERMS));
    const int32_t min = weights->format->q16.min, max = weights->format->q16.max;
    const bool is_wide = weights->format->q16.is_wide;
    const int8_t *row = weights->values;
    for (uint32_t channel = 0; channel < channels; channel++, row += depth) {
        int16_t *results = (int16_t *)output + channel;
        const channel_q16 own = channel_at(weights, is_wide, channel, room);
        if (!own.is_narrow || depth > MIDGE_MCU_MOST_Q16_TERMS) {
            multiply_long_row(weights, channel, tile, pixels, results);
            continue;
        }
        int32_t sums[MIDGE_MCU_TILE_PIXELS];
        midge_mcu_sum_tile_q16(row, depth, tile, sums);
        size_t i = 0;
        do
            results[i * channels] =
                (int16_t)scalar_clamp(shrink_narrow(own, is_wide, sums[i]), min, max);
        while (++i < MIDGE_MIN(pixels, MIDGE_COUNT(sums)));
    }
}

void midge_mcu_sum_long_rows_q16(midge_mcu_matrix matrix, const int16_t *vector, int64_t *sums) {
    for (uint32_t row = 0; row < matrix.rows; row++)
        sums[row] = 0;
    for (uint32_t left = matrix.columns; left; left -= matrix.columns) {
        int32_t parts[MIDGE_MCU_Q16_BLOCK];
        matrix.columns = MIDGE_MIN(left, MIDGE_MCU_MOST_Q16_TERMS);
        midge_mcu_sum_rows_q16(&matrix, vector, NULL, parts);
        for (uint32_t row = 0; row < matrix.rows; row++)
            sums[row] += parts[row];
        matrix.values += matrix.columns;
        vector += matrix.columns;
    }
}

void midge_mcu_multiply_vector_q16(const midge_mcu_weights *weights, const void *input,
                                   void *output) {
    for (uint32_t first = 0; first < weights->channels; first += MIDGE_MCU_Q16_BLOCK) {
        const midge_mcu_matrix block = midge_mcu_block_of(weights, first, MIDGE_MCU_Q16_BLOCK);
        int64_t sums[MIDGE_MCU_Q16_BLOCK];
        midge_mcu_sum_long_rows_q16(block, input, sums);
        for (uint32_t i = 0; i < block.rows; i++)
            ((int16_t *)output)[first + i] = finish_q16(weights, first + i, sums[i]);
    }
}

void midge_mcu_depthwise_q16(const midge_mcu_weights *weights, const midge_mcu_patch *patch,
                             void *output) {
    const int32_t room = room_for_bias(patch->tap_count);
    const int32_t min = weights->format->q16.min, max = weights->format->q16.max;
    const bool is_wide = weights->format->q16.is_wide;
    for (uint32_t first = 0; first < weights->channels; first += MIDGE_MCU_BLOCK) {
        const uint32_t count = MIDGE_MIN(weights->channels - first, MIDGE_MCU_BLOCK);
        int32_t sums[MIDGE_MCU_BLOCK];
        midge_mcu_sum_taps_q16(weights->values, patch, first, count, sums);
        for (uint32_t i = 0; i < count; i++) {
            const channel_q16 own = channel_at(weights, is_wide, first + i, room);
            ((int16_t *)output)[first + i] =
                (int16_t)(own.is_narrow
                              ? scalar_clamp(shrink_narrow(own, is_wide, sums[i]), min, max)
                              : finish_q16(weights, first + i, sums[i]));
        }
    }
}
