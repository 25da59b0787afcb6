#include "steps/cpu/compressed.h"

#include "steps/cpu/parts.h"

static void flip_signs(const uint8_t *restrict from, size_t count, uint8_t *restrict to) {
    for (size_t i = 0; i < count; i++)
        to[i] = from[i] ^ 0x80;
}

static void multiply_compressed(const void *argument, uint32_t task, uint32_t worker) {
    const midge_call *call = argument;
    if (!midge_should_continue(call))
        return;
    const midge_compressed_params *params = call->params;
    const midge_kernels *kernels = call->context->kernels;
    const bool has_floats = params->type == MIDGE_COMPRESSED_WEIGHT_ONLY;
    const size_t row = (size_t)(task / params->column_parts) * params->tile_rows;
    const midge_part columns =
        midge_part_of(params->columns, midge_compressed_panel_columns(kernels),
                      params->column_parts, task % params->column_parts);
    const size_t first = row * params->columns + columns.first;
    const size_t row_bytes =
        midge_compressed_depth(&params->layout) * (has_floats ? sizeof(float) : 1);
    const size_t output_bytes = params->type == MIDGE_COMPRESSED_INTEGER ? 1 : sizeof(float);
    const uint8_t *input = midge_call_operand(call, MIDGE_COMPRESSED_INPUT);
    const midge_row_format *formats = midge_call_operand(call, MIDGE_COMPRESSED_FORMATS);
    const uint8_t *weights = midge_call_operand(call, MIDGE_COMPRESSED_WEIGHTS);
    uint8_t *output = midge_call_operand(call, MIDGE_COMPRESSED_OUTPUT);
    uint8_t *scratch = midge_call_operand(call, MIDGE_COMPRESSED_SCRATCH);

    midge_compressed_product job = {
        .input = input + row * row_bytes,
        .formats = params->type == MIDGE_COMPRESSED_HYBRID ? formats + row : NULL,
        .rows = MIDGE_MIN(params->rows - row, params->tile_rows),
        .layout = params->layout,
        .panels = weights + columns.first * midge_compressed_column_bytes(&params->layout),
        .columns = columns.count,
        .output = output + first * output_bytes,
        .output_stride = params->columns * output_bytes,
        .epilogue = params->epilogue,
        .scratch = params->worker_bytes ? scratch + (size_t)worker * params->worker_bytes : NULL,
    };
    if (params->flipped_bytes) {
        uint8_t *flipped =
            scratch + ((size_t)worker + 1) * params->worker_bytes - params->flipped_bytes;
        flip_signs(job.input, job.rows * row_bytes, flipped);
        job.input = flipped;
    }
    (has_floats ? kernels->f32->multiply_weight_only : kernels->q8->multiply_low_bit)(&job);

    if (params->column_parts == 1)
        midge_run_maps(call, worker, first, job.rows * job.columns);
    for (size_t i = 0; params->column_parts > 1 && i < job.rows; i++)
        midge_run_maps(call, worker, first + i * params->columns, job.columns);
}

static midge_status run(const midge_call *call) {
    const midge_compressed_params *params = call->params;
    const uint32_t tiles = (params->rows - 1) / params->tile_rows + 1;
    midge_parallel_for(params->is_parallel ? call->context->parallel : NULL, multiply_compressed,
                       call, tiles * params->column_parts);
    return MIDGE_OK;
}

const midge_step_kind midge_step_compressed = {.run = run,
                                               .name = "compressed",
                                               .operand_count = MIDGE_COMPRESSED_OPERANDS,
                                               .has_block = true};
