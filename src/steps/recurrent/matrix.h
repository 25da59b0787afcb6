// The matrix-vector products of the recurrent steps. Most of those steps' time is spent here.

#ifndef MIDGE_STEPS_RECURRENT_MATRIX_H
#define MIDGE_STEPS_RECURRENT_MATRIX_H

#include "numeric/matrix.h"

// Takes float32 weights, and adds to `sums`.
void midge_add_product_f32(midge_matrix matrix, const float *vector, float *sums);

// These set `sums` to matrix * (vector - zero_point) + bias. The bias may be NULL, and int32 sums
// saturate. The weights are int8, except in midge_product_u8.
void midge_product_q8(midge_matrix matrix, const int32_t *bias, const int8_t *vector,
                      int32_t zero_point, int32_t *sums);
void midge_product_q16(midge_matrix matrix, const int64_t *bias, const int16_t *vector,
                       int32_t zero_point, int64_t *sums);
void midge_product_u8(midge_matrix matrix, int32_t weights_zero_point, const int32_t *bias,
                      const uint8_t *vector, int32_t zero_point, int32_t *sums);

#endif
