#include "steps/cpu/quantize_rows.h"

#include <math.h>

#include "kernels/kernels.h"
#include "steps/cpu/parts.h"

enum { INPUT, OUTPUT, FORMATS, OPERANDS };

// Long rows are done one at a time, with the threads sharing each.
typedef struct {
    const midge_call *call;
    size_t start;
    uint32_t parts;
    midge_range *ranges; // For each part.
    midge_map_numbers numbers;
} row_job;

static midge_part elements_of(const row_job *job, uint32_t task) {
    const midge_quantize_rows_params *params = job->call->params;
    midge_part part =
        midge_part_of((size_t)params->length, (size_t)4 * MIDGE_MAX_LANES, job->parts, task);
    part.first += job->start;
    return part;
}

static void measure_part(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const row_job *job = argument;
    const midge_part part = elements_of(job, task);
    const float *input = midge_call_operand(job->call, INPUT);
    job->ranges[task] =
        job->call->context->kernels->arrays->find_range(input + part.first, part.count);
}

static void quantize_part(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const row_job *job = argument;
    const midge_part part = elements_of(job, task);
    const uint8_t *input = midge_call_operand(job->call, INPUT);
    uint8_t *output = midge_call_operand(job->call, OUTPUT);
    job->call->context->kernels->arrays->maps[MIDGE_MAP_QUANTIZE_ROW](
        input + part.first * sizeof(float), NULL, output + part.first, part.count, &job->numbers);
}

static void quantize_row(const midge_call *call, size_t row, uint32_t parts) {
    const midge_quantize_rows_params *params = call->params;
    midge_range ranges[MIDGE_MAX_PARTS];
    row_job job = {call, row * (size_t)params->length, parts, ranges};
    midge_parallel_for(call->context->parallel, measure_part, &job, parts);
    midge_range range = {0.0f, 0.0f};
    for (uint32_t i = 0; i < parts && !isnan(range.min); i++)
        range =
            (midge_range){MIDGE_MIN(range.min, ranges[i].min), MIDGE_MAX(range.max, ranges[i].max)};

    midge_row_format format =
        midge_row_format_for(range, params->is_asymmetric, &job.numbers.conversion.scale);
    const bool is_signed = call->context->kernels->q8->has_signed_inputs;
    const uint8_t zero_point = (uint8_t)(format.zero_point - INT8_MIN);
    if (!is_signed)
        format.zero_point = zero_point;
    ((midge_row_format *)midge_call_operand(call, FORMATS))[row] = format;
    job.numbers.conversion.format =
        (midge_q8){is_signed ? 0x80 : 0, zero_point, !params->is_asymmetric, UINT8_MAX};
    midge_parallel_for(call->context->parallel, quantize_part, &job, parts);
}

static void quantize_rows(const void *job, uint32_t task, uint32_t worker) {
    (void)worker;
    const midge_parts *parts = job;
    const midge_quantize_rows_params *params = parts->call->params;
    const midge_part rows = midge_part_of((size_t)params->outer, 1, parts->count, task);
    for (size_t i = 0; i < rows.count; i++)
        quantize_row(parts->call, rows.first + i, 1);
}

static midge_status run(const midge_call *call) {
    const midge_quantize_rows_params *params = call->params;
    const size_t rows = (size_t)params->outer, length = (size_t)params->length;
    const uint64_t row_work = midge_work_for_bytes(length * sizeof(float));
    const uint32_t parts = midge_part_count(call->context, row_work, length);
    if (parts == 1)
        return midge_run_parts(call, quantize_rows, 2 * row_work * rows, rows);
    for (size_t row = 0; row < rows; row++)
        quantize_row(call, row, parts);
    return MIDGE_OK;
}

const midge_step_kind midge_step_quantize_rows_for_kernels = {
    .run = run, .name = "quantize_rows_for_kernels", .operand_count = OPERANDS};
