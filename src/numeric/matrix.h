// A matrix of weights as the file has it.

#ifndef MIDGE_NUMERIC_MATRIX_H
#define MIDGE_NUMERIC_MATRIX_H

#include "numeric/hybrid.h"

typedef struct midge_matrix {
    const void *weights; // Row-major, and int8 unless a function says otherwise.
    int32_t rows;
    int32_t columns;
} midge_matrix;

// These functions are inline so that they are vectorised for each instruction set. Keeping the
// factors to 16 bits lets a compiler use instructions that multiply and add in pairs.
static inline int64_t midge_dot_q8(const int8_t *weights, const int8_t *vector, int32_t zero_point,
                                   int32_t count) {
    enum { MOST_TERMS = 1 << 16 }; // The sum of this many products fits in 32 bits.
    int64_t total = 0;
    for (; count > 0; count -= MOST_TERMS) {
        const int32_t terms = MIDGE_MIN(count, MOST_TERMS);
        int32_t sum = 0;
        for (int32_t i = 0; i < terms; i++)
            sum += weights[i] * (int16_t)(vector[i] - zero_point);
        total += sum;
        weights += terms;
        vector += terms;
    }
    return total;
}

static inline void midge_add_product_hybrid(midge_matrix matrix, float scale, const int8_t *vector,
                                            midge_row_format format, float *sums) {
    const int8_t *weights = matrix.weights;
    const float factor = scale * format.scale;
    for (int32_t row = 0; row < matrix.rows; row++, weights += matrix.columns)
        sums[row] +=
            (float)midge_dot_q8(weights, vector, format.zero_point, matrix.columns) * factor;
}

#endif
