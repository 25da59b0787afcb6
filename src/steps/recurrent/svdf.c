#include "steps/recurrent/svdf.h"

#include <string.h>

#include "steps/recurrent/matrix.h"
#include "steps/recurrent/real.h"

// Shifts out each filter's oldest feature. The caller then fills in the last place of each memory.
static void *age_state(const midge_time_step *time_step, size_t element_size) {
    const midge_svdf_params *params = time_step->call->params;
    const size_t bytes = (size_t)params->sequence.units * (size_t)params->memory * element_size;
    uint8_t *state = midge_time_step_state(time_step, MIDGE_SVDF_STATE, bytes);
    return memmove(state, state + element_size, bytes - element_size);
}

void midge_advance_svdf(const midge_time_step *time_step, const midge_real_loops *loops) {
    const midge_svdf_params *params = time_step->call->params;
    const midge_sequence *sequence = time_step->sequence;
    float *features = midge_time_step_operand(time_step, MIDGE_SEQUENCE_SCRATCH);
    midge_start_sums(NULL, features, sequence->units);
    midge_add_matrix_products(
        time_step, loops,
        midge_one_matrix(MIDGE_SVDF_FEATURE_WEIGHTS, sequence->units, sequence->inputs),
        time_step->input, features);

    float *state = age_state(time_step, sizeof(float));
    for (int32_t filter = 0; filter < sequence->units; filter++)
        state[(filter + 1) * params->memory - 1] = features[filter];

    const midge_real_weights weights = midge_real_weights_of(time_step, MIDGE_SVDF_TIME_WEIGHTS);
    const int32_t span = params->rank * params->memory;
    float *output = time_step->output;
    midge_start_sums(midge_time_step_operand(time_step, MIDGE_SVDF_BIAS), output,
                     sequence->outputs);
    for (int32_t unit = 0; unit < sequence->outputs; unit++) {
        float sum = 0.0f;
        for (int32_t i = unit * span; i < (unit + 1) * span; i++)
            sum += midge_real_weight(weights, i) * state[i];
        output[unit] += sum;
    }
    midge_activate(time_step, loops, output, sequence->outputs);
}

static void remember_q8(const midge_svdf_params *params, int32_t sum, void *state, int32_t index) {
    const int32_t feature = midge_rescale(sum, params->to_state);
    if (params->state_size == sizeof(int16_t))
        ((int16_t *)state)[index] = midge_saturate_int16(feature);
    else // Clamp twice. TFLite Micro clamps only before adding the zero point, so its sum can wrap.
        ((int8_t *)state)[index] =
            (int8_t)midge_clamp(midge_clamp(feature, INT8_MIN, INT8_MAX) + params->state_zero_point,
                                INT8_MIN, INT8_MAX);
}

static int64_t recall_q8(const midge_svdf_params *params, const void *weights, const void *state,
                         int32_t first, int32_t end) {
    if (params->state_size == sizeof(int8_t))
        return midge_dot_q8((const int8_t *)weights + first, (const int8_t *)state + first,
                            params->state_zero_point, end - first);
    int64_t sum = 0;
    for (int32_t i = first; i < end; i++)
        sum += (int32_t)(((const int16_t *)weights)[i] * ((const int16_t *)state)[i]);
    return sum;
}

static void advance_q8(const midge_time_step *time_step) {
    const midge_svdf_params *params = time_step->call->params;
    const midge_sequence *sequence = time_step->sequence;
    const midge_matrix filters = {midge_time_step_operand(time_step, MIDGE_SVDF_FEATURE_WEIGHTS),
                                  sequence->units, sequence->inputs};
    int32_t *features = midge_time_step_operand(time_step, MIDGE_SEQUENCE_SCRATCH);
    midge_product_q8(filters, NULL, time_step->input, params->input_zero_point, features);

    void *state = age_state(time_step, params->state_size);
    for (int32_t filter = 0; filter < sequence->units; filter++)
        remember_q8(params, features[filter], state, (filter + 1) * params->memory - 1);

    const void *weights = midge_time_step_operand(time_step, MIDGE_SVDF_TIME_WEIGHTS);
    const int32_t *bias = midge_time_step_operand(time_step, MIDGE_SVDF_BIAS);
    const int32_t span = params->rank * params->memory;
    uint8_t *output = time_step->output;
    for (int32_t unit = 0; unit < sequence->outputs; unit++) {
        const int64_t sum = (bias ? bias[unit] : 0) +
                            recall_q8(params, weights, state, unit * span, (unit + 1) * span);
        output[unit] = midge_q8_store(midge_rescale_sum(sum, params->to_output), params->output);
    }
}

static void advance_svdf_f32(const midge_time_step *time_step) {
    midge_advance_svdf(time_step, &midge_f32_loops);
}

static void advance_svdf_hybrid(const midge_time_step *time_step) {
    midge_advance_svdf(time_step, &midge_hybrid_loops);
}

static midge_status run_svdf_f32(const midge_call *call) {
    return midge_run_sequence(call, sizeof(float), advance_svdf_f32);
}

static midge_status run_svdf_hybrid(const midge_call *call) {
    return midge_run_sequence(call, sizeof(float), advance_svdf_hybrid);
}

static midge_status run_svdf_q8(const midge_call *call) {
    return midge_run_sequence(call, sizeof(int8_t), advance_q8);
}

const midge_step_kind midge_step_svdf_f32 = {run_svdf_f32, "svdf_f32", MIDGE_SVDF_OPERANDS};
const midge_step_kind midge_step_svdf_hybrid = {run_svdf_hybrid, "svdf_hybrid",
                                                MIDGE_SVDF_OPERANDS};
const midge_step_kind midge_step_svdf_q8 = {run_svdf_q8, "svdf_q8", MIDGE_SVDF_OPERANDS};
