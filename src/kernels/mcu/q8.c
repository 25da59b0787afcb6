// The int8 kernels that every set builds from its own sums of rows.

#include "kernels/mcu/lanes.h"

void midge_mcu_finish_q8(const midge_mcu_weights *weights, uint32_t first, uint32_t count,
                         const int32_t *sums, int8_t *output) {
    const int32_t zero_point = weights->output_zero_point;
    if (weights->shares_multiplier) {
        const midge_multiplier multiplier = multiplier_at(weights, 0);
        MIDGE_FOR_LANES (i, count) {
            const midge_lanes own = MIDGE_LANES_LOAD(int32_t, sums + i, count - i);
            MIDGE_LANES_STORE(int8_t, output + i, count - i,
                              lanes_to_int8(lanes_rescale(own, multiplier), zero_point));
        }
        return;
    }
    const int32_t *mantissas = weights->mantissas + first;
    const int8_t *exponents = weights->exponents + first;
    MIDGE_FOR_LANES (i, count) {
        const midge_lanes values =
            lanes_rescale_each(MIDGE_LANES_LOAD(int32_t, sums + i, count - i),
                               MIDGE_LANES_LOAD(int32_t, mantissas + i, count - i),
                               MIDGE_LANES_LOAD(int8_t, exponents + i, count - i));
        MIDGE_LANES_STORE(int8_t, output + i, count - i, lanes_to_int8(values, zero_point));
    }
}

void midge_mcu_multiply_vector_q8(const midge_mcu_weights *weights, const void *input,
                                  void *output) {
    const int32_t *bias = weights->bias;
    for (uint32_t first = 0; first < weights->channels; first += MIDGE_MCU_BLOCK) {
        const midge_mcu_matrix block = midge_mcu_block_of(weights, first, MIDGE_MCU_BLOCK);
        int32_t sums[MIDGE_MCU_BLOCK];
        midge_mcu_sum_rows_q8(&block, input, weights->input_zero_point, bias ? bias + first : NULL,
                              sums);
        midge_mcu_finish_q8(weights, first, block.rows, sums, (int8_t *)output + first);
    }
}
