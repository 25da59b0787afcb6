// Element-wise kernels for microcontrollers. Every count is at least 1, and an output may be one of
// the inputs.

#ifndef MIDGE_KERNELS_MCU_ARRAYS_H
#define MIDGE_KERNELS_MCU_ARRAYS_H

#include "kernels/mcu/kernels.h"
#include "numeric/add_q8.h"

// It saturates to int8. The caller applies any narrower activation range.
void midge_mcu_add(const midge_binary_q8 *numbers, const int8_t *a, const int8_t *b, size_t count,
                   int8_t *output);

// The gates of an integer LSTM, as steps/recurrent/lstm.h describes them --------------------------

// Rescales the products of the input and of the state, and adds them. Each is saturated in turn.
void midge_mcu_sum_gate(const int32_t *input, midge_multiplier input_multiplier,
                        const int32_t *recurrent, midge_multiplier recurrent_multiplier,
                        uint32_t count, int16_t *gate);

// midge_logistic_series_q16, and midge_tanh_series_q16 for 0 to 6 integer bits.
void midge_mcu_logistic(int16_t *values, uint32_t count);
void midge_mcu_tanh(const int16_t *input, int32_t integer_bits, uint32_t count, int16_t *output);

typedef struct midge_mcu_cell_update {
    const int16_t *input; // These three are gates.
    const int16_t *forget;
    const int16_t *candidate;
    midge_multiplier to_kept;
    midge_multiplier to_added;
    midge_q16 format; // Its zero point is 0.
} midge_mcu_cell_update;

void midge_mcu_update_cell(const midge_mcu_cell_update *update, uint32_t count, int16_t *cell);

// Multiplies `values` by `factors`, and rescales.
void midge_mcu_multiply_q16(const int16_t *factors, midge_multiplier multiplier, midge_q16 format,
                            uint32_t count, int16_t *values);

#endif
