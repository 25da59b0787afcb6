// The substitutes for the float and hybrid recurrent layers.

#include "kernels/maps.h"
#include "steps/cpu/substitutes.h"
#include "steps/recurrent/lstm.h"
#include "steps/recurrent/rnn.h"
#include "steps/recurrent/svdf.h"

static const midge_array_kernels *kernels_of(const midge_time_step *time_step) {
    return time_step->call->context->kernels->arrays;
}

static midge_row_format quantize(const midge_time_step *time_step, const float *vector,
                                 size_t count, int8_t *row) {
    midge_row_format format;
    kernels_of(time_step)->quantize_rows(&(midge_row_quantization){
        .input = vector,
        .rows = 1,
        .length = count,
        .is_asymmetric = time_step->sequence->is_asymmetric,
        .output = (uint8_t *)row,
        .formats = &format,
    });
    return format;
}

static void activate_gate(const midge_time_step *time_step, midge_gate_activation function,
                          float *values, int32_t count) {
    midge_apply_map(time_step->call->context->kernels->maps,
                    function == MIDGE_GATE_TANH ? MIDGE_MAP_TANH : MIDGE_MAP_LOGISTIC, values, NULL,
                    values, (size_t)count, &(midge_map_numbers){0});
}

// Only a hybrid step has scales for its weights.
static midge_real_loops loops_of(const midge_time_step *time_step) {
    const midge_array_kernels *kernels = kernels_of(time_step);
    return midge_time_step_operand(time_step, MIDGE_SEQUENCE_SCALES)
               ? (midge_real_loops){NULL, kernels->add_product_hybrid, quantize, activate_gate}
               : (midge_real_loops){kernels->add_product_f32, NULL, NULL, activate_gate};
}

static void advance_lstm(const midge_time_step *time_step) {
    const midge_real_loops loops = loops_of(time_step);
    midge_advance_lstm(time_step, &loops);
}

static midge_status run_lstm(const midge_call *call) {
    return midge_run_sequence(call, sizeof(float), advance_lstm);
}

static void advance_rnn(const midge_time_step *time_step) {
    const midge_real_loops loops = loops_of(time_step);
    midge_advance_rnn(time_step, &loops);
}

static midge_status run_rnn(const midge_call *call) {
    return midge_run_sequence(call, sizeof(float), advance_rnn);
}

static void advance_svdf(const midge_time_step *time_step) {
    const midge_real_loops loops = loops_of(time_step);
    midge_advance_svdf(time_step, &loops);
}

static midge_status run_svdf(const midge_call *call) {
    return midge_run_sequence(call, sizeof(float), advance_svdf);
}

const midge_substitute midge_vector_lstm_f32 = {&midge_step_lstm_f32,
                                                {run_lstm, "vector_lstm_f32", MIDGE_LSTM_OPERANDS}};
const midge_substitute midge_vector_lstm_hybrid = {
    &midge_step_lstm_hybrid, {run_lstm, "vector_lstm_hybrid", MIDGE_LSTM_OPERANDS}};
const midge_substitute midge_vector_rnn_f32 = {&midge_step_rnn_f32,
                                               {run_rnn, "vector_rnn_f32", MIDGE_RNN_OPERANDS}};
const midge_substitute midge_vector_rnn_hybrid = {
    &midge_step_rnn_hybrid, {run_rnn, "vector_rnn_hybrid", MIDGE_RNN_OPERANDS}};
const midge_substitute midge_vector_svdf_f32 = {&midge_step_svdf_f32,
                                                {run_svdf, "vector_svdf_f32", MIDGE_SVDF_OPERANDS}};
const midge_substitute midge_vector_svdf_hybrid = {
    &midge_step_svdf_hybrid, {run_svdf, "vector_svdf_hybrid", MIDGE_SVDF_OPERANDS}};
