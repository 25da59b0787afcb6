// Long short-term memory. At each time step:
//
//     gate      = logistic(norm(weights * input + recurrent * state + peephole * cell) + bias)
//     candidate = activation(norm(weights * input + recurrent * state) + bias)
//     cell      = clip(forget gate * cell + input gate * candidate)
//     hidden    = output gate * activation(cell)
//     state     = output = clip(projection * hidden + bias)
//
// The peepholes, the normalisation, the projection and the clips are optional. An input gate
// without weights is coupled: it is 1 less the forget gate.

#ifndef MIDGE_STEPS_RECURRENT_LSTM_H
#define MIDGE_STEPS_RECURRENT_LSTM_H

#include "numeric/activation_q16.h"
#include "numeric/fixed_point.h"
#include "steps/recurrent/sequence.h"

typedef enum midge_gate {
    MIDGE_GATE_INPUT,
    MIDGE_GATE_FORGET,
    MIDGE_GATE_CANDIDATE,
    MIDGE_GATE_OUTPUT,
    MIDGE_GATES,
} midge_gate;

// The operands. A plural name is the first of several operands, one for each gate.
enum {
    MIDGE_LSTM_WEIGHTS = MIDGE_SEQUENCE_INPUT + 1,
    MIDGE_LSTM_RECURRENT_WEIGHTS = MIDGE_LSTM_WEIGHTS + MIDGE_GATES,
    MIDGE_LSTM_PEEPHOLES = MIDGE_LSTM_RECURRENT_WEIGHTS + MIDGE_GATES, // The candidate has none.
    MIDGE_LSTM_BIASES = MIDGE_LSTM_PEEPHOLES + MIDGE_GATES - 1,
    MIDGE_LSTM_PROJECTION = MIDGE_LSTM_BIASES + MIDGE_GATES,
    MIDGE_LSTM_PROJECTION_BIAS,
    MIDGE_LSTM_STATE,
    MIDGE_LSTM_CELL,
    MIDGE_LSTM_NORMS,
    MIDGE_LSTM_AUXILIARY_WEIGHTS = MIDGE_LSTM_NORMS + MIDGE_GATES,
    MIDGE_LSTM_OPERANDS = MIDGE_LSTM_AUXILIARY_WEIGHTS + MIDGE_GATES,
};

static inline uint32_t midge_peephole_of(midge_gate gate) {
    return MIDGE_LSTM_PEEPHOLES + MIDGE_MIN(gate, MIDGE_GATE_CANDIDATE);
}

static inline bool midge_lstm_is_coupled(const midge_time_step *time_step) {
    return !midge_time_step_operand(time_step, MIDGE_LSTM_WEIGHTS + MIDGE_GATE_INPUT);
}

static inline bool midge_lstm_normalizes(const midge_time_step *time_step) {
    return midge_time_step_operand(time_step, MIDGE_LSTM_NORMS + MIDGE_GATE_FORGET) != NULL;
}

// Float and hybrid --------------------------------------------------------------------------------

typedef struct midge_lstm_real_params {
    midge_sequence sequence;
    midge_range cell_range;
    midge_range projection_range;
    uint32_t diagonal_gates; // One bit for each gate whose recurrent weights are a float32 vector.
} midge_lstm_real_params;

enum { MIDGE_LSTM_REAL_SCRATCH = MIDGE_GATES * sizeof(float) };

extern const midge_step_kind midge_step_lstm_f32;
extern const midge_step_kind midge_step_lstm_hybrid;

struct midge_real_loops;
void midge_advance_lstm(const midge_time_step *time_step, const struct midge_real_loops *loops);

// Integer -----------------------------------------------------------------------------------------
//
// A gate is int16: Q3.12 before its activation, and Q0.15 after it. The cell is int16 too, and its
// activation is always tanh.

enum { MIDGE_GATE_BITS = 3 };

typedef struct midge_gate_multipliers {
    // `input`, `recurrent` and `peephole` each rescale one product to the scale of the gate's sum.
    midge_multiplier input;
    midge_multiplier recurrent;
    midge_multiplier peephole;
    midge_multiplier norm;  // The scale of the layer norm's weights, times 2^12.
    int32_t least_variance; // Stands in for a variance of 0.
} midge_gate_multipliers;

typedef struct midge_lstm_integer_params {
    midge_sequence sequence;
    midge_gate_multipliers gates[MIDGE_GATES];
    midge_multiplier to_kept;  // Rescales forget gate * cell.
    midge_multiplier to_added; // Rescales input gate * candidate.
    midge_multiplier to_hidden;
    midge_multiplier to_output; // Rescales the projection.
    midge_q16 cell;
    midge_q16 hidden; // Also the state's format, if there is no projection.
    midge_q16 state;  // A midge_q16 even if the state is int8.
    int16_t input_zero_point;
    int16_t cell_bits; // The cell's integer bits, from -14 to 14.
} midge_lstm_integer_params;

enum {
    MIDGE_LSTM_Q8_SCRATCH = sizeof(int32_t) + MIDGE_GATES * sizeof(int16_t),
    MIDGE_LSTM_Q16_SCRATCH = sizeof(int64_t) + MIDGE_GATES * sizeof(int16_t),
};

// int8 activations, in TensorFlow Lite's arithmetic.
extern const midge_step_kind midge_step_lstm_q8;

// int16 activations and int64 biases, in TFLite Micro's arithmetic. Of the optional features it
// supports only the cell's clip.
extern const midge_step_kind midge_step_lstm_q16;

// The activations of that arithmetic.
static inline int16_t midge_logistic_by_table(int16_t x) {
    return midge_logistic_q16(3 * x);
}

static inline int16_t midge_tanh_by_table(int16_t x, int32_t integer_bits) {
    const int32_t shift = integer_bits - MIDGE_GATE_BITS;
    return midge_tanh_q16(shift >= 0 ? 3 * x * (1 << shift)
                                     : (3 * x + (1 << -shift) / 2) >> -shift);
}

// A matrix product that is narrowed to int8 before it is added to a gate's sum.
typedef struct midge_narrow_product {
    midge_multiplier to_sum;
    midge_q8 format;
} midge_narrow_product;

typedef struct midge_lstm_narrow_params {
    midge_lstm_integer_params common; // Here the gates' multipliers rescale the products to int8.
    midge_narrow_product input[MIDGE_GATES];
    midge_narrow_product recurrent[MIDGE_GATES];
    float norm_scales[MIDGE_GATES];
} midge_lstm_narrow_params;

// int8 activations and int8 products. Its scratch is MIDGE_LSTM_Q16_SCRATCH. It always has a
// coupled input gate, normalisation and a projection, and never has peepholes.
extern const midge_step_kind midge_step_lstm_narrow;

#endif
