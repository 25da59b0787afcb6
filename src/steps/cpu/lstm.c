#include "steps/recurrent/lstm.h"

#include "kernels/maps.h"
#include "steps/cpu/substitutes.h"
#include "steps/recurrent/real.h"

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

static void advance_f32(const midge_time_step *time_step) {
    midge_advance_lstm(time_step, &(midge_real_loops){kernels_of(time_step)->add_product_f32, NULL,
                                                      NULL, activate_gate});
}

static void advance_hybrid(const midge_time_step *time_step) {
    midge_advance_lstm(time_step,
                       &(midge_real_loops){NULL, kernels_of(time_step)->add_product_hybrid,
                                           quantize, activate_gate});
}

static midge_status run_f32(const midge_call *call) {
    return midge_run_sequence(call, sizeof(float), advance_f32);
}

static midge_status run_hybrid(const midge_call *call) {
    return midge_run_sequence(call, sizeof(float), advance_hybrid);
}

const midge_substitute midge_vector_lstm_f32 = {&midge_step_lstm_f32,
                                                {run_f32, "vector_lstm_f32", MIDGE_LSTM_OPERANDS}};
const midge_substitute midge_vector_lstm_hybrid = {
    &midge_step_lstm_hybrid, {run_hybrid, "vector_lstm_hybrid", MIDGE_LSTM_OPERANDS}};
