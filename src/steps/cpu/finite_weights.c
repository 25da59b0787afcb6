#include "steps/cpu/finite_weights.h"

static bool are_finite(const midge_kernels *kernels, const float *weights, size_t count) {
    return !isnan(kernels->arrays->find_range(weights, count).min);
}

void midge_clear_non_finite(const midge_kernels *kernels, const float *weights, size_t count,
                            void *panels, size_t panels_bytes) {
    if (are_finite(kernels, weights, count))
        return;
    float *packed = panels;
    for (size_t i = 0; i < panels_bytes / sizeof *packed; i++)
        packed[i] = isfinite(packed[i]) ? packed[i] : 0.0f;
}

// A panel holds biases too, so a bias that is not finite has also been cleared.
static void redo_sum(const void *argument, const midge_sum *sum) {
    const midge_call *call = argument;
    const float *input = midge_call_operand(call, MIDGE_WEIGHTED_INPUT);
    const float *weights = midge_call_operand(call, MIDGE_WEIGHTED_WEIGHTS);
    const float *bias = midge_call_operand(call, MIDGE_WEIGHTED_BIAS);
    float total = bias ? bias[sum->channel] : 0.0f;
    bool is_finite = isfinite(total);
    const midge_axis *line = &sum->terms->axes[0];
    for (midge_cursor at = midge_cursor_start(sum->terms); !at.done; midge_cursor_next(&at)) {
        for (ptrdiff_t i = 0; i < line->extent; i++) {
            const float weight = weights[sum->weights + at.offsets[MIDGE_LAYER_WEIGHTS] +
                                         i * line->strides[MIDGE_LAYER_WEIGHTS]];
            is_finite = is_finite && isfinite(weight);
            total += weight * input[sum->input + at.offsets[MIDGE_LAYER_INPUT] +
                                    i * line->strides[MIDGE_LAYER_INPUT]];
        }
    }
    const midge_non_finite_params *params = call->params;
    float *output = midge_call_operand(call, MIDGE_WEIGHTED_OUTPUT);
    if (!is_finite)
        output[sum->output] = midge_range_clamp(total, params->range);
}

static midge_status run(const midge_call *call) {
    const midge_non_finite_params *params = call->params;
    if (!are_finite(call->context->kernels, midge_call_operand(call, MIDGE_WEIGHTED_WEIGHTS),
                    params->weight_count))
        midge_visit_sums(call, &params->layer, redo_sum, call);
    return MIDGE_OK;
}

const midge_step_kind midge_step_redo_non_finite = {
    .run = run, .name = "vector_redo_non_finite", .operand_count = MIDGE_WEIGHTED_OUTPUT + 1};
