#include "steps/recurrent/rnn.h"

#include "steps/recurrent/real.h"

static void advance_rnn(const midge_moment *moment, const midge_real_loops *loops) {
    const midge_sequence *sequence = moment->sequence;
    const int32_t units = sequence->units;
    float *state = midge_moment_state(moment, MIDGE_RNN_STATE, (size_t)units * sizeof(float));
    float *sums = moment->output;

    midge_start_sums(midge_moment_operand(moment, MIDGE_RNN_BIAS), sums, units);
    midge_weigh(moment, loops, midge_one_matrix(MIDGE_RNN_WEIGHTS, units, sequence->inputs),
                moment->input, sums);
    midge_weigh(moment, loops,
                midge_one_matrix(MIDGE_RNN_AUXILIARY_WEIGHTS, units, sequence->auxiliary_inputs),
                moment->auxiliary, sums);
    midge_weigh(moment, loops, midge_one_matrix(MIDGE_RNN_RECURRENT_WEIGHTS, units, units), state,
                sums);
    midge_activate(moment, loops, sums, units);
    for (int32_t i = 0; i < units; i++)
        state[i] = sums[i];
}

static void advance_rnn_f32(const midge_moment *moment) {
    advance_rnn(moment, &midge_f32_loops);
}

static void advance_rnn_hybrid(const midge_moment *moment) {
    advance_rnn(moment, &midge_hybrid_loops);
}

static midge_status run_rnn_f32(const midge_call *call) {
    return midge_run_sequence(call, sizeof(float), advance_rnn_f32);
}

static midge_status run_rnn_hybrid(const midge_call *call) {
    return midge_run_sequence(call, sizeof(float), advance_rnn_hybrid);
}

const midge_step_kind midge_step_rnn_f32 = {run_rnn_f32, "rnn_f32", MIDGE_RNN_OPERANDS};
const midge_step_kind midge_step_rnn_hybrid = {run_rnn_hybrid, "rnn_hybrid", MIDGE_RNN_OPERANDS};
