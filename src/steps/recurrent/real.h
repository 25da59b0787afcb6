// Helpers that let one cell implementation serve float and hybrid steps, with or without vector
// kernels.

#ifndef MIDGE_STEPS_RECURRENT_REAL_H
#define MIDGE_STEPS_RECURRENT_REAL_H

#include <math.h>

#include "numeric/matrix.h"
#include "steps/recurrent/sequence.h"

// Matrices of one shape that multiply the same vector, such as the weights of an LSTM's gates.
typedef struct midge_matrices {
    uint32_t first;   // The operand position of the first matrix.
    uint32_t members; // Bit i includes operand first + i. Omitted operands are skipped.
    int32_t rows;
    int32_t columns;
} midge_matrices;

static inline midge_matrices midge_one_matrix(uint32_t position, int32_t rows, int32_t columns) {
    return (midge_matrices){position, 1, rows, columns};
}

typedef enum midge_gate_activation { MIDGE_GATE_LOGISTIC, MIDGE_GATE_TANH } midge_gate_activation;

// A cell's inner loops. Only one of the two product functions is set, so that float firmware links
// no hybrid code.
typedef struct midge_real_loops {
    void (*add_product_f32)(midge_matrix matrix, const float *vector, float *sums);
    void (*add_product_hybrid)(midge_matrix matrix, float scale, const int8_t *vector,
                               midge_row_format format, float *sums);
    midge_row_format (*quantize)(const midge_time_step *time_step, const float *vector,
                                 size_t count, int8_t *row);
    void (*activate_gate)(const midge_time_step *time_step, midge_gate_activation function,
                          float *values, int32_t count);
} midge_real_loops;

extern const midge_real_loops midge_f32_loops, midge_hybrid_loops;

// Multiplies `vector` by each matrix, and adds the product of matrix i to sums[i * rows] onwards.
void midge_add_matrix_products(const midge_time_step *time_step, const midge_real_loops *loops,
                               midge_matrices matrices, const float *vector, float *sums);

// Weights that are read one element at a time. A hybrid step dequantises each as it reads it.
typedef struct midge_real_weights {
    const void *elements;
    const float *scale; // NULL for float32.
} midge_real_weights;

static inline midge_real_weights midge_real_weights_of(const midge_time_step *time_step,
                                                       size_t position) {
    const float *scales = midge_time_step_operand(time_step, MIDGE_SEQUENCE_SCALES);
    return (midge_real_weights){midge_time_step_operand(time_step, position),
                                scales ? scales + position : NULL};
}

static inline float midge_real_weight(midge_real_weights weights, int32_t index) {
    return weights.scale ? (float)((const int8_t *)weights.elements)[index] * *weights.scale
                         : ((const float *)weights.elements)[index];
}

// Sets `sums` to the bias, or to zero if that is NULL.
void midge_start_sums(const float *bias, float *sums, int32_t count);

// Applies the sequence's activation.
void midge_activate(const midge_time_step *time_step, const midge_real_loops *loops, float *values,
                    int32_t count);

static inline float midge_real_logistic(float value) {
    return 1.0f / (1.0f + expf(-value));
}

#endif
