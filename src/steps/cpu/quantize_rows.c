#include "steps/cpu/quantize_rows.h"

#include <math.h>

#include "kernels/kernels.h"
#include "steps/cpu/parts.h"

enum { INPUT, OUTPUT, FORMATS, OPERANDS };

static midge_row_quantization job_for(const midge_call *call, midge_part rows) {
    const midge_kernel_rows_params *params = call->params;
    const size_t length = params->length;
    return (midge_row_quantization){
        .input = (const float *)midge_call_operand(call, INPUT) + rows.first * length,
        .rows = rows.count,
        .length = length,
        .is_asymmetric = true,
        .is_unsigned = !params->is_signed,
        .output = (uint8_t *)midge_call_operand(call, OUTPUT) + rows.first * length,
        .formats = (midge_row_format *)midge_call_operand(call, FORMATS) + rows.first,
    };
}

// Few long rows: the threads share each one -------------------------------------------------------

typedef struct {
    const midge_array_kernels *kernels;
    midge_row_quantization row;
    uint32_t parts;
    midge_range *ranges; // For each part.
    midge_row_scaling scaling;
} shared_row;

static midge_part elements_of(const shared_row *job, uint32_t task) {
    return midge_part_of(job->row.length, (size_t)4 * MIDGE_MAX_LANES, job->parts, task);
}

static void measure_part(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const shared_row *job = argument;
    const midge_part part = elements_of(job, task);
    job->ranges[task] = job->kernels->find_range(job->row.input + part.first, part.count);
}

static void quantize_part(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const shared_row *job = argument;
    const midge_part part = elements_of(job, task);
    job->kernels->quantize_row(job->row.input + part.first, part.count, job->scaling,
                               job->row.output + part.first);
}

static void quantize_shared_row(const midge_call *call, size_t row, uint32_t parts) {
    midge_range ranges[MIDGE_MAX_PARTS];
    shared_row job = {call->context->kernels->arrays, job_for(call, (midge_part){row, 1}), parts,
                      ranges};
    midge_parallel_for(call->context->parallel, measure_part, &job, parts);
    midge_range range = {0.0f, 0.0f};
    for (uint32_t i = 0; i < parts && !isnan(range.min); i++)
        range =
            (midge_range){MIDGE_MIN(range.min, ranges[i].min), MIDGE_MAX(range.max, ranges[i].max)};

    float factor;
    const midge_row_format format = midge_row_format_for(range, true, &factor);
    job.scaling = midge_set_row_format(&job.row, 0, format, factor);
    midge_parallel_for(call->context->parallel, quantize_part, &job, parts);
}

// Short rows: each thread takes some --------------------------------------------------------------

static void quantize_own_rows(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const midge_parts *parts = argument;
    const midge_kernel_rows_params *params = parts->call->params;
    const midge_row_quantization job =
        job_for(parts->call, midge_part_of(params->rows, 1, parts->count, task));
    parts->call->context->kernels->arrays->quantize_rows(&job);
}

static midge_status run(const midge_call *call) {
    enum { WORK_FOR_A_FORMAT = 40 };
    const midge_kernel_rows_params *params = call->params;
    const size_t rows = params->rows, length = params->length;
    const uint64_t row_work = midge_work_for_bytes(length * sizeof(float));
    const uint32_t parts = midge_part_count(call->context, row_work, length);
    if (parts == 1)
        return midge_run_parts(call, quantize_own_rows, (2 * row_work + WORK_FOR_A_FORMAT) * rows,
                               rows);
    for (size_t row = 0; row < rows; row++)
        quantize_shared_row(call, row, parts);
    return MIDGE_OK;
}

const midge_step_kind midge_step_quantize_rows_for_kernels = {
    .run = run, .name = "quantize_rows_for_kernels", .operand_count = OPERANDS};
