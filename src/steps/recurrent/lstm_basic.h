// The basic LSTM cell: one time step, with the weights of all four gates in one matrix.

#ifndef MIDGE_STEPS_RECURRENT_LSTM_BASIC_H
#define MIDGE_STEPS_RECURRENT_LSTM_BASIC_H

#include "numeric/fixed_point.h"
#include "steps/step.h"

// The operator's inputs and then its outputs, and scratch.
enum {
    MIDGE_BASIC_INPUT,
    MIDGE_BASIC_STATE,
    MIDGE_BASIC_WEIGHTS,
    MIDGE_BASIC_BIAS,
    MIDGE_BASIC_CELL,
    MIDGE_BASIC_NEW_STATE,
    MIDGE_BASIC_NEW_CELL,
    MIDGE_BASIC_JOINED,  // Each row of the input, concatenated with the same row of the state.
    MIDGE_BASIC_GATES,   // Before their activations: input, candidate, forget and output.
    MIDGE_BASIC_SCRATCH, // For the quantised step: an int32 for each gate of each cell.
    MIDGE_BASIC_OPERANDS,
};

enum { MIDGE_BASIC_CELL_BITS = 4 };

typedef struct midge_lstm_basic_params {
    int32_t batches;
    int32_t inputs;
    int32_t cells;
    int32_t weights_zero_point; // This and the multiplier are for the quantised step.
    midge_multiplier to_gates;
} midge_lstm_basic_params;

extern const midge_step_kind midge_step_lstm_basic_f32;

// The input and the state are uint8 from -1 to 1, the gates Q3.12 and the cell Q4.11.
extern const midge_step_kind midge_step_lstm_basic_q8;

#endif
