// A layer with one output pixel, whose window is contiguous, as the product of a matrix and a
// vector. Such a layer may take a tenth of a microsecond, so this skips the work of cutting tiles.

#include <string.h>

#include "steps/cpu/parts.h"
#include "steps/cpu/tiled.h"

typedef struct {
    const midge_call *call;
    const midge_product_kernels *products;
    midge_gemm gemm; // For all the columns.
} gemv_job;

static void multiply_vector(const gemv_job *job, const midge_gemm *gemm) {
    const midge_tiled_params *params = job->call->params;
    if (job->products->depth == 2)
        midge_q8_for(job->call->context->kernels, params)
            ->gemm_bytes(gemm, params->byte_zero_point, NULL);
    else
        job->products->gemm(gemm);
}

static void multiply_columns(const void *argument, uint32_t task, uint32_t worker) {
    const gemv_job *job = argument;
    const midge_tiled_params *params = job->call->params;
    midge_gemm gemm = job->gemm;
    const midge_part columns =
        midge_part_of(gemm.columns, midge_panel_columns(job->products), params->column_parts, task);
    gemm.columns = (uint32_t)columns.count;
    gemm.weights += midge_panels_bytes(job->products, (uint32_t)columns.first,
                                       midge_stored_words(job->products, gemm.run_words));
    gemm.output += columns.first * midge_result_bytes(params);
    multiply_vector(job, &gemm);
    midge_run_maps(job->call, worker, columns.first, columns.count);
}

// Converts the input to the kernels' words, unless it already has that form.
static void stage_vector(const midge_call *call, gemv_job *job, size_t elements) {
    const midge_tiled_params *params = call->params;
    const size_t depth = job->products->depth, words = job->gemm.run_words;
    if (depth == 1 || (depth == 4 && !params->input.flip && elements == 4 * words))
        return;
    uint8_t *staged = midge_call_operand(call, MIDGE_TILED_SCRATCH);
    const size_t step_bytes = (size_t)job->products->step_words * MIDGE_WORD_BYTES;
    if (elements != depth * words)
        memset(staged + words * MIDGE_WORD_BYTES - step_bytes, 0, step_bytes);
    midge_q8_for(call->context->kernels, params)
        ->stage(job->gemm.input, elements, params->input.flip, staged);
    job->gemm.input = staged;
}

static midge_status run_gemv(const midge_call *call) {
    static const uint32_t no_offset = 0;
    const midge_tiled_params *params = call->params;
    const midge_product_kernels *products = midge_products_for(call->context->kernels, params);
    const uint32_t elements = (uint32_t)(params->shape.window.x.taps * params->shape.group_inputs);
    gemv_job job = {call,
                    products,
                    {
                        .input = midge_call_operand(call, MIDGE_TILED_INPUT),
                        .row_offsets = &no_offset,
                        .run_offsets = &no_offset,
                        .rows = 1,
                        .runs = 1,
                        .run_words = params->run_words,
                        .columns = (uint32_t)params->shape.output_channels,
                        .row_formats = midge_call_operand(call, MIDGE_TILED_EXTRA),
                        .weights = midge_call_operand(call, MIDGE_TILED_WEIGHTS),
                        .output = midge_call_operand(call, MIDGE_TILED_OUTPUT),
                        .epilogue = params->epilogue,
                    }};
    stage_vector(call, &job, elements);
    if (params->is_parallel) {
        midge_parallel_for(call->context->parallel, multiply_columns, &job, params->column_parts);
    } else {
        multiply_vector(&job, &job.gemm);
        midge_run_maps(call, 0, 0, job.gemm.columns);
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_gemv_f32 = {run_gemv, "gemv_f32", MIDGE_TILED_OPERANDS, true,
                                             midge_gemm_name_f32};
const midge_step_kind midge_step_gemv_q8 = {run_gemv, "gemv_q8", MIDGE_TILED_OPERANDS, true,
                                            midge_gemm_name_q8};
