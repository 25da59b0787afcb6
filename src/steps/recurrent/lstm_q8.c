// The arithmetic of the LSTM with int8 activations and int16 gates.

#include "numeric/activation_q16.h"
#include "steps/recurrent/lstm_integer.h"

// Normalised values, and the mean, have 10 fraction bits.
enum { NORM_ONE = 1 << 10 };

static void normalize_q8(const int16_t *weights, const int32_t *bias,
                         const midge_gate_multipliers *multipliers, int16_t *values,
                         int32_t count) {
    int64_t sum = 0;
    int64_t squares = 0;
    for (int32_t i = 0; i < count; i++) {
        sum += values[i];
        squares += (int32_t)(values[i] * values[i]);
    }
    // 2^20 / count is rounded down first, because that is what TensorFlow Lite does.
    const int32_t one_squared = NORM_ONE * NORM_ONE;
    const int64_t mean = sum * NORM_ONE / count;
    const int64_t variance = (squares * (one_squared / count) - mean * mean) / one_squared;
    const midge_multiplier factor =
        midge_inverse_sqrt(variance < 1 ? multipliers->least_variance : (int32_t)variance);

    for (int32_t i = 0; i < count; i++) {
        const int64_t normal = midge_rescale(values[i] * NORM_ONE - (int32_t)mean, factor);
        const int64_t weighted = normal * weights[i] + bias[i];
        const int64_t rounded = (weighted + (weighted > 0 ? NORM_ONE : -NORM_ONE) / 2) / NORM_ONE;
        values[i] = midge_saturate_int16(midge_rescale(midge_saturate(rounded), multipliers->norm));
    }
}

static int16_t plus_rescaled(int16_t sum, int32_t product, midge_multiplier multiplier) {
    return midge_saturate_int16((int64_t)sum + midge_rescale(product, multiplier));
}

static void sum_gate_q8(const midge_integer_lstm *self, midge_gate gate, int16_t *sums) {
    const midge_time_step *time_step = self->time_step;
    const midge_lstm_integer_params *params = self->params;
    const midge_gate_multipliers *multipliers = &params->gates[gate];
    const int32_t cells = params->sequence.units;
    const int32_t *bias = midge_time_step_operand(time_step, MIDGE_LSTM_BIASES + gate);
    const int16_t *norm = midge_time_step_operand(time_step, MIDGE_LSTM_NORMS + gate);
    const int16_t *peephole = gate == MIDGE_GATE_CANDIDATE
                                  ? NULL
                                  : midge_time_step_operand(time_step, midge_peephole_of(gate));
    int32_t *products = self->products;

    midge_product_q8(midge_lstm_matrix(self, MIDGE_LSTM_WEIGHTS + gate), norm ? NULL : bias,
                     time_step->input, params->input_zero_point, products);
    for (int32_t i = 0; i < cells; i++)
        sums[i] = plus_rescaled(0, products[i], multipliers->input);
    midge_product_q8(midge_lstm_matrix(self, MIDGE_LSTM_RECURRENT_WEIGHTS + gate), NULL,
                     self->state, params->state.zero_point, products);
    for (int32_t i = 0; i < cells; i++)
        sums[i] = plus_rescaled(sums[i], products[i], multipliers->recurrent);
    for (int32_t i = 0; peephole && i < cells; i++)
        sums[i] = plus_rescaled(sums[i], peephole[i] * self->cell[i], multipliers->peephole);
    if (norm && cells > 0)
        normalize_q8(norm, bias, multipliers, sums, cells);
}

// midge_tanh_series_q16 accepts only 0 to 6 integer bits, so other formats are shifted first.
static int16_t tanh_by_series(int16_t x, int32_t integer_bits) {
    if (integer_bits < 0)
        return midge_tanh_series_q16((int16_t)midge_shift_right_rounding(x, -integer_bits), 0);
    const int32_t bits = MIDGE_MIN(integer_bits, 6);
    return midge_tanh_series_q16(
        midge_saturate_int16(midge_shift_left_saturating(x, integer_bits - bits)), bits);
}

static void set_state_q8(const midge_integer_lstm *self, const int16_t *hidden) {
    const midge_lstm_integer_params *params = self->params;
    const midge_matrix projection = midge_lstm_matrix(self, MIDGE_LSTM_PROJECTION);
    int8_t *state = self->state;
    int8_t *narrowed = projection.weights ? (int8_t *)self->gates : state;
    for (int32_t i = 0; i < params->sequence.units; i++)
        narrowed[i] = (int8_t)hidden[i];
    if (!projection.weights)
        return;

    int32_t *products = self->products;
    midge_product_q8(projection,
                     midge_time_step_operand(self->time_step, MIDGE_LSTM_PROJECTION_BIAS), narrowed,
                     params->hidden.zero_point, products);
    for (int32_t i = 0; i < projection.rows; i++)
        state[i] =
            (int8_t)midge_q16_store(midge_rescale(products[i], params->to_output), params->state);
}

static void advance_lstm_q8(const midge_time_step *time_step) {
    static const midge_lstm_arithmetic arithmetic = {
        sizeof(int8_t), sum_gate_q8, midge_logistic_series_q16, tanh_by_series, set_state_q8};
    midge_advance_integer_lstm(time_step, &arithmetic);
}

static midge_status run_lstm_q8(const midge_call *call) {
    return midge_run_sequence(call, sizeof(int8_t), advance_lstm_q8);
}

const midge_step_kind midge_step_lstm_q8 = {run_lstm_q8, "lstm_q8", MIDGE_LSTM_OPERANDS};
