// What the recurrent steps share. Each makes one pass over a batch of sequences, in either
// direction, and updates state that it keeps in variable tensors.

#ifndef MIDGE_STEPS_RECURRENT_SEQUENCE_H
#define MIDGE_STEPS_RECURRENT_SEQUENCE_H

#include "numeric/element.h"
#include "steps/step.h"

// The first operands of every recurrent step.
enum {
    MIDGE_SEQUENCE_OUTPUT,
    MIDGE_SEQUENCE_SCRATCH,   // Each kind's *_SCRATCH constant times midge_sequence_width bytes.
    MIDGE_SEQUENCE_SCALES,    // Hybrid steps only: the float scale of each operand.
    MIDGE_SEQUENCE_QUANTIZED, // Hybrid steps only: scratch for the longest vector, as int8.
    MIDGE_SEQUENCE_AUXILIARY, // A second input. May be omitted.
    MIDGE_SEQUENCE_INPUT,     // From here on, operands are in the order of the operator's inputs.
};

typedef struct midge_nonlinearity {
    midge_range range; // The clamp to apply if neither flag is set.
    bool is_tanh;
    bool is_sign_bit;
} midge_nonlinearity;

// The first parameters of every recurrent step.
typedef struct midge_sequence {
    int32_t batches;
    int32_t times;
    int32_t inputs; // This size and those below are in elements, per batch and time step.
    int32_t auxiliary_inputs;
    int32_t units; // An LSTM's cells, an SVDF's filters, or an RNN's outputs.
    int32_t outputs;
    int32_t output_stride; // More than `outputs` if two passes share the output.
    midge_nonlinearity activation;
    bool is_time_major;
    bool is_backward;
    bool is_asymmetric; // Whether a hybrid step quantises vectors with a zero point.
} midge_sequence;

static inline int32_t midge_sequence_width(const midge_sequence *sequence) {
    return MIDGE_MAX(sequence->units, sequence->outputs);
}

// One time step of one sequence in the batch.
typedef struct midge_time_step {
    const midge_call *call;
    const midge_sequence *sequence;
    size_t batch;
    const void *input;
    const void *auxiliary;
    void *output;
} midge_time_step;

static inline void *midge_time_step_operand(const midge_time_step *time_step, size_t position) {
    return midge_call_operand(time_step->call, position);
}

// Returns this sequence's part of a state tensor that has `bytes` for each sequence in the batch.
static inline void *midge_time_step_state(const midge_time_step *time_step, size_t position,
                                          size_t bytes) {
    return (uint8_t *)midge_time_step_operand(time_step, position) + time_step->batch * bytes;
}

// Calls `advance` for every time step, in order. `element_size` is the bytes per element of the
// inputs and the output.
midge_status midge_run_sequence(const midge_call *call, size_t element_size,
                                void (*advance)(const midge_time_step *time_step));

#endif
