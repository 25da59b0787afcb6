// The recurrent steps of the back end for microcontrollers. They have the parameters and operands
// of their reference steps.

#ifndef MIDGE_STEPS_MCU_RECURRENT_H
#define MIDGE_STEPS_MCU_RECURRENT_H

#include "steps/recurrent/lstm.h"
#include "steps/recurrent/svdf.h"

// The gates, and two matrices' products.
enum { MIDGE_MCU_LSTM_SCRATCH = MIDGE_GATES * sizeof(int16_t) + 2 * sizeof(int32_t) };

// Neither has peepholes, normalisation or a projection. With int8, each product plus its bias fits
// 32 bits, and the cell has 0 to 6 integer bits.
extern const midge_step_kind midge_step_mcu_lstm;
extern const midge_step_kind midge_step_mcu_lstm_q16;

// With an int8 state, each output's sum fits 32 bits. So does each feature's sum, with any state.
extern const midge_step_kind midge_step_mcu_svdf;

#endif
