// Every matrix-vector product of the recurrent steps, which is where their time goes.

#ifndef MIDGE_STEPS_RECURRENT_MATRIX_H
#define MIDGE_STEPS_RECURRENT_MATRIX_H

#include "numeric/matrix.h"

// Takes float32 weights, and adds to `sums`.
void midge_add_product_f32(midge_matrix matrix, const float *vector, float *sums);

// These set `sums`, which wrap around. The bias may be NULL. The last takes uint8 weights.
void midge_product_q8(midge_matrix matrix, const int32_t *bias, const int8_t *vector,
                      int32_t zero_point, int32_t *sums);
void midge_product_q16(midge_matrix matrix, const int64_t *bias, const int16_t *vector,
                       int32_t zero_point, int64_t *sums);
void midge_product_u8(midge_matrix matrix, int32_t weights_zero_point, const int32_t *bias,
                      const uint8_t *vector, int32_t zero_point, int32_t *sums);

#endif
