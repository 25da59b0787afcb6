// The substitutes for the steps that scale rows of floats: softmax and the normalisations.

#include <math.h>

#include "kernels/reductions.h"
#include "steps/cpu/parts.h"
#include "steps/cpu/substitutes.h"
#include "steps/nn/normalization.h"
#include "steps/nn/softmax.h"

typedef struct {
    midge_parts parts;
    size_t rows;
    size_t depth;
    void (*scale)(const midge_reduction_kernels *kernels, const midge_float_rows *rows,
                  const void *params);
} scaling;

static void scale_part(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const scaling *job = argument;
    const midge_call *call = job->parts.call;
    const midge_part part = midge_part_of(job->rows, 1, job->parts.count, task);
    const size_t first = part.first * job->depth;
    const midge_float_rows rows = {(const float *)midge_call_operand(call, 0) + first,
                                   (float *)midge_call_operand(call, 1) + first, part.count,
                                   job->depth};
    job->scale(call->context->kernels->reductions, &rows, call->params);
}

static midge_status scale_rows(const midge_call *call, scaling job) {
    job.parts =
        (midge_parts){call, midge_part_count(call->context, job.rows * job.depth, job.rows)};
    midge_parallel_for(call->context->parallel, scale_part, &job, job.parts.count);
    return MIDGE_OK;
}

// Softmax -----------------------------------------------------------------------------------------

static void scale_by_softmax(const midge_reduction_kernels *kernels, const midge_float_rows *rows,
                             const void *params) {
    kernels->softmax(rows, ((const midge_softmax_f32_params *)params)->beta);
}

static void scale_by_log_softmax(const midge_reduction_kernels *kernels,
                                 const midge_float_rows *rows, const void *params) {
    kernels->log_softmax(rows, ((const midge_softmax_f32_params *)params)->beta);
}

static midge_status run_softmax(const midge_call *call) {
    const midge_softmax_f32_params *params = call->params;
    return scale_rows(
        call, (scaling){.rows = (size_t)params->rows, (size_t)params->depth, scale_by_softmax});
}

static midge_status run_log_softmax(const midge_call *call) {
    const midge_softmax_f32_params *params = call->params;
    return scale_rows(
        call, (scaling){.rows = (size_t)params->rows, (size_t)params->depth, scale_by_log_softmax});
}

static bool suits_softmax(const void *params) {
    const float beta = ((const midge_softmax_f32_params *)params)->beta;
    return beta > 0.0f && isfinite(beta);
}

const midge_substitute midge_vector_softmax_f32 =
    MIDGE_SUBSTITUTE(softmax_f32, run_softmax, suits_softmax);
const midge_substitute midge_vector_log_softmax_f32 =
    MIDGE_SUBSTITUTE(log_softmax_f32, run_log_softmax, suits_softmax);

// Normalisations ----------------------------------------------------------------------------------

static void scale_by_l2_norm(const midge_reduction_kernels *kernels, const midge_float_rows *rows,
                             const void *params) {
    (void)params;
    kernels->normalize_l2(rows, MIDGE_LEAST_L2_NORM);
}

static midge_status run_l2_norm(const midge_call *call) {
    const midge_l2_norm_params *params = call->params;
    return scale_rows(
        call, (scaling){.rows = (size_t)params->rows, (size_t)params->depth, scale_by_l2_norm});
}

static void scale_by_local_norm(const midge_reduction_kernels *kernels,
                                const midge_float_rows *rows, const void *argument) {
    const midge_local_norm_params *params = argument;
    kernels->normalize_locally(rows, &(midge_local_response){(size_t)params->radius, params->bias,
                                                             params->alpha, params->beta});
}

static midge_status run_local_norm(const midge_call *call) {
    const midge_local_norm_params *params = call->params;
    return scale_rows(
        call, (scaling){.rows = (size_t)params->rows, (size_t)params->depth, scale_by_local_norm});
}

// The kernel takes a logarithm, so the base must be positive. A wide window stays with the
// reference step, which can be cancelled.
static bool suits_local_norm(const void *argument) {
    enum { WIDEST_RADIUS = 32 };
    const midge_local_norm_params *params = argument;
    return params->bias > 0.0f && params->alpha >= 0.0f && params->beta > 0.0f &&
           isfinite(params->beta) && params->radius >= 0 && params->radius <= WIDEST_RADIUS &&
           params->depth <= MIDGE_LONGEST_LOCAL_ROW - 2 * params->radius;
}

const midge_substitute midge_vector_l2_norm_f32 = MIDGE_SUBSTITUTE(l2_norm_f32, run_l2_norm, NULL);
const midge_substitute midge_vector_local_norm =
    MIDGE_SUBSTITUTE(local_norm, run_local_norm, suits_local_norm);
