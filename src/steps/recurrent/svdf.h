// SVDF, a convolution over time with factored kernels. At each time step, each filter reduces the
// input to one feature, and keeps its last `memory` features. Each output is a weighted sum of the
// kept features of `rank` filters.

#ifndef MIDGE_STEPS_RECURRENT_SVDF_H
#define MIDGE_STEPS_RECURRENT_SVDF_H

#include "numeric/fixed_point.h"
#include "steps/recurrent/real.h"

enum {
    MIDGE_SVDF_FEATURE_WEIGHTS = MIDGE_SEQUENCE_INPUT + 1,
    MIDGE_SVDF_TIME_WEIGHTS,
    MIDGE_SVDF_BIAS,  // May be omitted.
    MIDGE_SVDF_STATE, // [batch, filter, memory], from the oldest to the newest.
    MIDGE_SVDF_OPERANDS,
};

enum { MIDGE_SVDF_SCRATCH = sizeof(int32_t) }; // An int32 or a float for each new feature.

typedef struct midge_svdf_params {
    midge_sequence sequence;
    int32_t rank;
    int32_t memory;

    // For the quantised step.
    midge_multiplier to_state;
    midge_multiplier to_output;
    midge_q8 output;
    int8_t input_zero_point;
    int8_t state_zero_point;
    uint8_t state_size; // Bytes per element of the state and the time weights: 1 or 2.
} midge_svdf_params;

extern const midge_step_kind midge_step_svdf_f32;
extern const midge_step_kind midge_step_svdf_hybrid;
extern const midge_step_kind midge_step_svdf_q8;

// One time step of a float or hybrid layer.
void midge_advance_svdf(const midge_time_step *time_step, const midge_real_loops *loops);

#endif
