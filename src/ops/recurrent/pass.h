// Shared code of the recurrent operators. A node makes one pass over its sequences, or two if it is
// bidirectional, and each pass becomes one step. A pass maps the step's operand positions to the
// node's inputs, so the same code serves every operator that has the same cell.

#ifndef MIDGE_OPS_RECURRENT_PASS_H
#define MIDGE_OPS_RECURRENT_PASS_H

#include "ops/quantized.h"
#include "steps/recurrent/lstm.h"

enum {
    MIDGE_PASS_OPERANDS = MIDGE_LSTM_OPERANDS, // The most that any step has.
    MIDGE_NO_INPUT = UINT8_MAX,
    MIDGE_VECTOR = -1, // As a number of columns, this means a vector.
};

// A node's options are an array of these.
typedef struct midge_pass {
    midge_sequence sequence;
    float cell_clip; // Each clip applies only if it is positive.
    float projection_clip;
    // In elements. Not 0 for the backward pass of a merged output.
    int32_t output_offset;
    uint8_t output;                      // A position among the node's outputs.
    uint8_t inputs[MIDGE_PASS_OPERANDS]; // For each operand, the node's input position.
} midge_pass;

// Maps `count` consecutive operands to consecutive inputs of the node.
typedef struct midge_input_span {
    uint8_t operand;
    uint8_t input;
    uint8_t count;
} midge_input_span;

// Describes one recurrent operator: its checks, the layout of its inputs, and its option fields.
typedef struct midge_recurrent_form {
    // Checks the weights and the state, and sets the sequence's `units` and `outputs`.
    midge_status (*check)(midge_node *node, midge_pass *pass);
    int32_t rank; // The input's rank: 2 for one time step, or 3 for a sequence.
    // An input that is present only if the auxiliary input has weights.
    uint32_t auxiliary_weights;
    midge_input_span passes[2][5]; // Forward, and then backward.

    // The fields of its options. A field is 0 if the operator lacks that option.
    midge_field activation;
    midge_field asymmetric;
    midge_field time_major;
    midge_field merge_outputs;
    midge_field cell_clip;
    midge_field projection_clip;
} midge_recurrent_form;

midge_status midge_prepare_passes(midge_node *node, const midge_recurrent_form *form);

static inline midge_tensor midge_pass_tensor(const midge_node *node, const midge_pass *pass,
                                             uint32_t operand) {
    return midge_node_input(node, pass->inputs[operand]);
}

static inline bool midge_pass_has(const midge_node *node, const midge_pass *pass,
                                  uint32_t operand) {
    return midge_node_input_index(node, pass->inputs[operand]) >= 0;
}

// Checks ------------------------------------------------------------------------------------------

static inline midge_shape midge_matrix_shape(int32_t rows, int32_t columns) {
    return (midge_shape){.rank = columns == MIDGE_VECTOR ? 1 : 2, .dims = {rows, columns}};
}

// Reads the size of a matrix operand along `axis`. Fails if the operand is omitted.
midge_status midge_read_extent(midge_node *node, const midge_pass *pass, uint32_t operand,
                               int32_t axis, int32_t *extent);

// Checks weights or a bias. With the type MIDGE_TYPE_NONE, they must be omitted.
midge_status midge_expect_operand(midge_node *node, const midge_pass *pass, uint32_t operand,
                                  midge_type type, int32_t rows, int32_t columns);

// Checks a variable tensor, with `width` elements for each batch.
midge_status midge_expect_state(midge_node *node, const midge_pass *pass, uint32_t operand,
                                midge_type type, int32_t width);

// Lowering ----------------------------------------------------------------------------------------

// The multiplier a * b / result, which rescales a product of two quantised values. Recurrent
// operators compute it in float.
static inline midge_multiplier midge_product_multiplier(float a, float b, float result) {
    const float product = a * b;
    const float factor = product / result;
    return midge_multiplier_from_real((double)factor);
}

// Emits a pass's step. `scratch` is the kind's *_SCRATCH constant, in bytes per unit of
// midge_sequence_width. `params` must start with the midge_sequence.
midge_status midge_emit_pass(midge_node *node, const midge_pass *pass, const midge_step_kind *kind,
                             size_t scratch, const void *params, size_t params_size);

// Calls `lower` for each of the node's passes.
midge_status midge_lower_passes(midge_node *node, const midge_step_kind *kind,
                                midge_status (*lower)(midge_node *node, const midge_pass *pass,
                                                      const midge_step_kind *kind));

#endif
