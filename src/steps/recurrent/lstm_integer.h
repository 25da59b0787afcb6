// The LSTM cell that all integer steps share. Each step supplies its own midge_lstm_arithmetic.

#ifndef MIDGE_STEPS_RECURRENT_LSTM_INTEGER_H
#define MIDGE_STEPS_RECURRENT_LSTM_INTEGER_H

#include "steps/recurrent/lstm.h"
#include "steps/recurrent/matrix.h"

typedef struct midge_integer_lstm {
    const midge_time_step *time_step;
    const midge_lstm_integer_params *params;
    void *state;
    int16_t *cell;
    int16_t *gates; // All four gates. The input gate's part is free once the cell is updated.
    void *products; // Scratch for the product of any matrix.
} midge_integer_lstm;

typedef struct midge_lstm_arithmetic {
    size_t element_size; // Bytes per element of the state.
    // Computes a gate's values before their activation.
    void (*sum_gate)(const midge_integer_lstm *self, midge_gate gate, int16_t *sums);
    int16_t (*logistic)(int16_t x);
    int16_t (*tanh)(int16_t x, int32_t integer_bits);
    void (*set_state)(const midge_integer_lstm *self, const int16_t *hidden);
} midge_lstm_arithmetic;

void midge_advance_integer_lstm(const midge_time_step *time_step,
                                const midge_lstm_arithmetic *arithmetic);

// Returns the operand at `position` as a matrix: weights, recurrent weights or the projection.
midge_matrix midge_lstm_matrix(const midge_integer_lstm *self, uint32_t position);

#endif
