#include "steps/recurrent/matrix.h"

#include "numeric/fixed_point.h"

// A compiler may not reorder a sum of floats, so it needs independent accumulators to vectorise.
static float dot_f32(const float *weights, const float *vector, size_t count) {
    enum { LANES = 8 };
    float lanes[LANES] = {0.0f};
    size_t done = 0;
    for (; count - done >= LANES; done += LANES) {
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += weights[done + lane] * vector[done + lane];
    }
    float sum = 0.0f;
    for (; done < count; done++)
        sum += weights[done] * vector[done];
    for (size_t lane = 0; lane < LANES / 2; lane++)
        sum += lanes[lane] + lanes[lane + LANES / 2];
    return sum;
}

void midge_add_product_f32(midge_matrix matrix, const float *vector, float *sums) {
    const float *weights = matrix.weights;
    for (int32_t row = 0; row < matrix.rows; row++, weights += matrix.columns)
        sums[row] += dot_f32(weights, vector, (size_t)matrix.columns);
}

void midge_product_q8(midge_matrix matrix, const int32_t *bias, const int8_t *vector,
                      int32_t zero_point, int32_t *sums) {
    const int8_t *weights = matrix.weights;
    for (int32_t row = 0; row < matrix.rows; row++, weights += matrix.columns)
        sums[row] = midge_saturate((bias ? bias[row] : 0) +
                                   midge_dot_q8(weights, vector, zero_point, matrix.columns));
}

void midge_product_q16(midge_matrix matrix, const int64_t *bias, const int16_t *vector,
                       int32_t zero_point, int64_t *sums) {
    const int8_t *weights = matrix.weights;
    for (int32_t row = 0; row < matrix.rows; row++, weights += matrix.columns) {
        int64_t sum = 0;
        for (int32_t i = 0; i < matrix.columns; i++)
            sum += (int32_t)(weights[i] * (vector[i] - zero_point));
        sums[row] = midge_add_bias(sum, bias ? bias[row] : 0);
    }
}

void midge_product_u8(midge_matrix matrix, int32_t weights_zero_point, const int32_t *bias,
                      const uint8_t *vector, int32_t zero_point, int32_t *sums) {
    const uint8_t *weights = matrix.weights;
    for (int32_t row = 0; row < matrix.rows; row++, weights += matrix.columns) {
        int64_t sum = bias ? bias[row] : 0;
        for (int32_t i = 0; i < matrix.columns; i++)
            sum += (int32_t)((int16_t)(weights[i] - weights_zero_point) *
                             (int16_t)(vector[i] - zero_point));
        sums[row] = midge_saturate(sum);
    }
}
