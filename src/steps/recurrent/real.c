#include "steps/recurrent/real.h"

#include "steps/recurrent/matrix.h"

static midge_matrix member(const midge_moment *moment, midge_matrices matrices, uint32_t i) {
    const bool is_member = matrices.members >> i & 1;
    return (midge_matrix){is_member ? midge_moment_operand(moment, matrices.first + i) : NULL,
                          matrices.rows, matrices.columns};
}

void midge_weigh_f32(const midge_moment *moment, midge_matrices matrices, const float *vector,
                     float *sums) {
    for (uint32_t i = 0; matrices.members >> i; i++, sums += matrices.rows) {
        const midge_matrix matrix = member(moment, matrices, i);
        if (matrix.weights)
            midge_add_product_f32(matrix, vector, sums);
    }
}

void midge_weigh_hybrid(const midge_moment *moment, midge_matrices matrices, const float *vector,
                        float *sums) {
    const float *scales = midge_moment_operand(moment, MIDGE_SEQUENCE_SCALES);
    int8_t *quantized = midge_moment_operand(moment, MIDGE_SEQUENCE_QUANTIZED);
    const midge_row_format format = midge_quantize_row(vector, (size_t)matrices.columns, 1,
                                                       moment->sequence->is_asymmetric, quantized);
    for (uint32_t i = 0; matrices.members >> i; i++, sums += matrices.rows) {
        const midge_matrix matrix = member(moment, matrices, i);
        if (matrix.weights)
            midge_add_product_hybrid(matrix, scales[matrices.first + i], quantized, format, sums);
    }
}

void midge_start_sums(const float *bias, float *sums, int32_t count) {
    for (int32_t i = 0; i < count; i++)
        sums[i] = bias ? bias[i] : 0.0f;
}

float midge_activate(float value, const midge_nonlinearity *activation) {
    if (activation->is_tanh)
        return tanhf(value);
    if (activation->is_sign_bit)
        return signbit(value) ? 1.0f : 0.0f;
    return midge_range_clamp(value, activation->range);
}
