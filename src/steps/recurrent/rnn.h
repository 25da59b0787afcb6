// The plain recurrent layer. At each time step:
//
//     state = output = activation(weights * input + recurrent * state + bias)

#ifndef MIDGE_STEPS_RECURRENT_RNN_H
#define MIDGE_STEPS_RECURRENT_RNN_H

#include "steps/recurrent/real.h"

enum {
    MIDGE_RNN_WEIGHTS = MIDGE_SEQUENCE_INPUT + 1,
    MIDGE_RNN_RECURRENT_WEIGHTS,
    MIDGE_RNN_BIAS,
    MIDGE_RNN_STATE,
    MIDGE_RNN_AUXILIARY_WEIGHTS, // May be omitted.
    MIDGE_RNN_OPERANDS,
};

// Their parameters are a midge_sequence, and they need no scratch.
extern const midge_step_kind midge_step_rnn_f32;
extern const midge_step_kind midge_step_rnn_hybrid;

// One time step of a float or hybrid layer.
void midge_advance_rnn(const midge_time_step *time_step, const midge_real_loops *loops);

#endif
