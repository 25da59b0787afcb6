#include "steps/recurrent/rnn.h"

#include "steps/recurrent/real.h"

void midge_advance_rnn(const midge_time_step *time_step, const midge_real_loops *loops) {
    const midge_sequence *sequence = time_step->sequence;
    const int32_t units = sequence->units;
    float *state = midge_time_step_state(time_step, MIDGE_RNN_STATE, (size_t)units * sizeof(float));
    float *sums = time_step->output;

    midge_start_sums(midge_time_step_operand(time_step, MIDGE_RNN_BIAS), sums, units);
    midge_add_matrix_products(time_step, loops,
                              midge_one_matrix(MIDGE_RNN_WEIGHTS, units, sequence->inputs),
                              time_step->input, sums);
    midge_add_matrix_products(
        time_step, loops,
        midge_one_matrix(MIDGE_RNN_AUXILIARY_WEIGHTS, units, sequence->auxiliary_inputs),
        time_step->auxiliary, sums);
    midge_add_matrix_products(
        time_step, loops, midge_one_matrix(MIDGE_RNN_RECURRENT_WEIGHTS, units, units), state, sums);
    midge_activate(time_step, loops, sums, units);
    for (int32_t i = 0; i < units; i++)
        state[i] = sums[i];
}

static void advance_rnn_f32(const midge_time_step *time_step) {
    midge_advance_rnn(time_step, &midge_f32_loops);
}

static void advance_rnn_hybrid(const midge_time_step *time_step) {
    midge_advance_rnn(time_step, &midge_hybrid_loops);
}

static midge_status run_rnn_f32(const midge_call *call) {
    return midge_run_sequence(call, sizeof(float), advance_rnn_f32);
}

static midge_status run_rnn_hybrid(const midge_call *call) {
    return midge_run_sequence(call, sizeof(float), advance_rnn_hybrid);
}

const midge_step_kind midge_step_rnn_f32 = {run_rnn_f32, "rnn_f32", MIDGE_RNN_OPERANDS};
const midge_step_kind midge_step_rnn_hybrid = {run_rnn_hybrid, "rnn_hybrid", MIDGE_RNN_OPERANDS};
