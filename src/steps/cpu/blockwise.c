#include "steps/cpu/blockwise.h"

#include "steps/cpu/parts.h"

static size_t row_elements(const midge_blockwise_params *params) {
    return (size_t)params->runs * params->run_words * MIDGE_WORD_NIBBLES;
}

static void multiply_panels(const void *job, uint32_t task, uint32_t worker) {
    (void)worker;
    const midge_parts *parts = job;
    const midge_call *call = parts->call;
    const midge_blockwise_params *params = call->params;
    const midge_kernels *kernels = call->context->kernels;
    const size_t full = midge_nibble_columns(kernels),
                 panel_bytes = (size_t)midge_nibble_panel_bytes(params, kernels);
    const size_t row_bytes = row_elements(params) * MIDGE_WORD_BYTES / kernels->q8->products.depth;
    const uint8_t *input = midge_call_operand(call, MIDGE_BLOCKWISE_STAGED);
    const uint8_t *weights = midge_call_operand(call, MIDGE_BLOCKWISE_WEIGHTS);
    const midge_row_format *formats = midge_call_operand(call, MIDGE_BLOCKWISE_FORMATS);
    float *output = midge_call_operand(call, MIDGE_BLOCKWISE_OUTPUT);

    const midge_part columns = midge_part_of(params->columns, full, parts->count, task);
    for (size_t first = columns.first; first < columns.first + columns.count; first += full) {
        for (size_t row = 0; row < params->rows && midge_should_continue(call); row++)
            kernels->q8->multiply_nibbles(&(midge_nibble_product){
                input + row * row_bytes, formats[row], params->runs, params->run_words,
                weights + first / full * panel_bytes, MIDGE_MIN(params->columns - first, full),
                output + row * params->columns + first, params->range});
    }
}

static midge_status run(const midge_call *call) {
    const midge_blockwise_params *params = call->params;
    const midge_kernels *kernels = call->context->kernels;
    kernels->q8->stage(midge_call_operand(call, MIDGE_BLOCKWISE_INPUT),
                       params->rows * row_elements(params), 0,
                       midge_call_operand(call, MIDGE_BLOCKWISE_STAGED));
    const size_t panels = midge_divide_up(params->columns, midge_nibble_columns(kernels));
    const uint64_t bytes = params->rows * (panels * midge_nibble_panel_bytes(params, kernels));
    return midge_run_parts(call, multiply_panels, midge_work_for_bytes(bytes), panels);
}

const midge_step_kind midge_step_blockwise = {
    .run = run, .name = "blockwise", .operand_count = MIDGE_BLOCKWISE_OPERANDS};
