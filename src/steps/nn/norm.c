#include "steps/nn/norm.h"

#include <math.h>

enum { NORM_INPUT, NORM_EPSILON, NORM_GAIN, NORM_BIAS, NORM_OUTPUT, NORM_PLAIN };

midge_norm_rows midge_norm_job(const midge_call *call, size_t first, size_t count) {
    const midge_norm_params *params = call->params;
    const size_t start = first * (size_t)params->depth;
    float *plain = midge_call_operand(call, NORM_PLAIN);
    return (midge_norm_rows){
        .input = (const float *)midge_call_operand(call, NORM_INPUT) + start,
        .rows = count,
        .depth = (size_t)params->depth,
        .is_centered = params->is_centered != 0,
        .epsilon = *(const float *)midge_call_operand(call, NORM_EPSILON),
        .gain = midge_call_operand(call, NORM_GAIN),
        .bias = midge_call_operand(call, NORM_BIAS),
        .output = (float *)midge_call_operand(call, NORM_OUTPUT) + start,
        .plain = plain ? plain + start : NULL,
    };
}

static void normalize_row(const midge_norm_rows *job, size_t start) {
    const float *x = job->input + start;
    float sum = 0.0f, squares = 0.0f;
    for (size_t i = 0; job->is_centered && i < job->depth; i++)
        sum += x[i];
    const float mean = sum / (float)job->depth;
    for (size_t i = 0; i < job->depth; i++)
        squares += (x[i] - mean) * (x[i] - mean);
    const float scale = 1.0f / sqrtf(squares / (float)job->depth + job->epsilon);
    for (size_t i = 0; i < job->depth; i++) {
        const float plain = (x[i] - mean) * scale;
        const float scaled = job->gain ? plain * job->gain[i] : plain;
        job->output[start + i] = job->bias ? scaled + job->bias[i] : scaled;
        if (job->plain)
            job->plain[start + i] = plain;
    }
}

static midge_status run_norm(const midge_call *call) {
    const midge_norm_params *params = call->params;
    const midge_norm_rows job = midge_norm_job(call, 0, (size_t)params->rows);
    for (size_t row = 0; row < job.rows; row++)
        normalize_row(&job, row * job.depth);
    return MIDGE_OK;
}

const midge_step_kind midge_step_norm = {
    .run = run_norm, .name = "norm", .operand_count = MIDGE_NORM_OPERANDS};
