#include "steps/recurrent/real.h"

#include "steps/recurrent/matrix.h"

static midge_row_format quantize(const midge_time_step *time_step, const float *vector,
                                 size_t count, int8_t *row) {
    return midge_quantize_row(vector, count, 1, time_step->sequence->is_asymmetric, row);
}

static void activate_gate(const midge_time_step *time_step, midge_gate_activation function,
                          float *values, int32_t count) {
    (void)time_step;
    for (int32_t i = 0; i < count; i++)
        values[i] = function == MIDGE_GATE_TANH ? tanhf(values[i]) : midge_real_logistic(values[i]);
}

const midge_real_loops midge_f32_loops = {midge_add_product_f32, NULL, NULL, activate_gate};
const midge_real_loops midge_hybrid_loops = {NULL, midge_add_product_hybrid, quantize,
                                             activate_gate};

void midge_add_matrix_products(const midge_time_step *time_step, const midge_real_loops *loops,
                               midge_matrices matrices, const float *vector, float *sums) {
    const float *scales = midge_time_step_operand(time_step, MIDGE_SEQUENCE_SCALES);
    int8_t *quantized = midge_time_step_operand(time_step, MIDGE_SEQUENCE_QUANTIZED);
    midge_row_format format = {0};
    if (loops->quantize && matrices.columns)
        format = loops->quantize(time_step, vector, (size_t)matrices.columns, quantized);
    for (uint32_t i = 0; matrices.members >> i; i++, sums += matrices.rows) {
        const midge_matrix matrix = {midge_time_step_operand(time_step, matrices.first + i),
                                     matrices.rows, matrices.columns};
        if (!(matrices.members >> i & 1) || !matrix.weights)
            continue;
        if (loops->quantize)
            loops->add_product_hybrid(matrix, scales[matrices.first + i], quantized, format, sums);
        else
            loops->add_product_f32(matrix, vector, sums);
    }
}

void midge_start_sums(const float *bias, float *sums, int32_t count) {
    for (int32_t i = 0; i < count; i++)
        sums[i] = bias ? bias[i] : 0.0f;
}

void midge_activate(const midge_time_step *time_step, const midge_real_loops *loops, float *values,
                    int32_t count) {
    const midge_nonlinearity activation = time_step->sequence->activation;
    if (activation.is_tanh) {
        loops->activate_gate(time_step, MIDGE_GATE_TANH, values, count);
        return;
    }
    for (int32_t i = 0; i < count; i++)
        values[i] = activation.is_sign_bit ? (float)(signbit(values[i]) != 0)
                                           : midge_range_clamp(values[i], activation.range);
}
