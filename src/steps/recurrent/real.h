// What lets one cell serve float and hybrid steps, which differ only in how they apply weights.

#ifndef MIDGE_STEPS_RECURRENT_REAL_H
#define MIDGE_STEPS_RECURRENT_REAL_H

#include <math.h>

#include "steps/recurrent/sequence.h"

// Matrices of one shape that multiply the same vector, such as the weights of an LSTM's gates.
typedef struct midge_matrices {
    uint32_t first;   // The position of an operand.
    uint32_t members; // Bit i stands for operand first + i, unless that is omitted.
    int32_t rows;
    int32_t columns;
} midge_matrices;

static inline midge_matrices midge_one_matrix(uint32_t position, int32_t rows, int32_t columns) {
    return (midge_matrices){position, 1, rows, columns};
}

// Adds the product of member i to the sums from i * rows on. A cell is given one of the two
// functions, so that float firmware links nothing hybrid.
typedef void midge_weigh(const midge_moment *moment, midge_matrices matrices, const float *vector,
                         float *sums);
midge_weigh midge_weigh_f32;
midge_weigh midge_weigh_hybrid;

// Weights that are applied one by one. A hybrid step dequantises them.
typedef struct midge_real_weights {
    const void *elements;
    const float *scale; // NULL for float32.
} midge_real_weights;

static inline midge_real_weights midge_real_weights_of(const midge_moment *moment,
                                                       size_t position) {
    const float *scales = midge_moment_operand(moment, MIDGE_SEQUENCE_SCALES);
    return (midge_real_weights){midge_moment_operand(moment, position),
                                scales ? scales + position : NULL};
}

static inline float midge_real_weight(midge_real_weights weights, int32_t index) {
    return weights.scale ? (float)((const int8_t *)weights.elements)[index] * *weights.scale
                         : ((const float *)weights.elements)[index];
}

// Sets `sums` to the bias, or to zero if that is NULL.
void midge_start_sums(const float *bias, float *sums, int32_t count);

float midge_activate(float value, const midge_nonlinearity *activation);

static inline float midge_real_logistic(float value) {
    return 1.0f / (1.0f + expf(-value));
}

#endif
