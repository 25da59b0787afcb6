#include "steps/cpu/matmul.h"

static void multiply_block(const midge_call *call, midge_product_worker *self, uint32_t worker,
                           uint32_t block) {
    const midge_matmul_params *params = call->params;
    const midge_product *product = &params->product;
    const uint32_t matrix = block / params->row_parts % params->matrices;
    const midge_part rows = midge_part_of(product->rows, self->products->tile_rows,
                                          params->row_parts, block % params->row_parts);
    const midge_part columns =
        midge_part_of(product->columns, MIDGE_PRODUCT_COLUMNS, params->column_parts,
                      block / params->row_parts / params->matrices);
    const size_t row_bytes = (size_t)product->depth * product->left_bytes;
    const uint8_t *left = (const uint8_t *)midge_call_operand(call, MIDGE_MATMUL_LEFT) +
                          midge_pack_right(self, matrix, columns) * product->rows * row_bytes;
    uint8_t *output = midge_call_operand(call, MIDGE_MATMUL_OUTPUT);
    for (size_t row = rows.first, end = row + rows.count; row < end && midge_should_continue(call);
         row += MIDGE_PRODUCT_ROWS) {
        const size_t count = MIDGE_MIN(end - row, MIDGE_PRODUCT_ROWS);
        const size_t first =
            ((size_t)matrix * product->rows + row) * product->columns + columns.first;
        midge_multiply_rows(self, left + row * row_bytes, count,
                            output + first * product->output_bytes);
        const size_t joined = params->column_parts == 1 ? count : 1;
        for (size_t i = 0; params->chain.steps && i < count; i += joined)
            midge_run_maps(call, worker, first + i * product->columns, joined * columns.count);
    }
}

static uint32_t block_count(const midge_matmul_params *params) {
    return params->matrices * params->row_parts * params->column_parts;
}

static void run_part(const void *job, uint32_t task, uint32_t worker) {
    const midge_parts *parts = job;
    const midge_call *call = parts->call;
    const midge_matmul_params *params = call->params;
    midge_product_worker self;
    midge_start_product(&self, &params->product, call, MIDGE_MATMUL_PRODUCT,
                        (uint8_t *)midge_call_operand(call, MIDGE_MATMUL_SCRATCH) +
                            (size_t)worker * params->worker_bytes);
    const midge_part blocks = midge_part_of(block_count(params), 1, parts->count, task);
    for (size_t i = 0; i < blocks.count && midge_should_continue(call); i++)
        multiply_block(call, &self, worker, (uint32_t)(blocks.first + i));
}

static midge_status run(const midge_call *call) {
    const midge_matmul_params *params = call->params;
    const midge_parts parts = {
        call, params->is_parallel ? MIDGE_MIN(block_count(params), MIDGE_MAX_PARTS) : 1};
    midge_parallel_for(params->is_parallel ? call->context->parallel : NULL, run_part, &parts,
                       parts.count);
    return MIDGE_OK;
}

const midge_step_kind midge_step_matmul_f32 = {run, "matmul_f32", MIDGE_MATMUL_OPERANDS, true,
                                               midge_gemm_name_f32};
const midge_step_kind midge_step_matmul_q8 = {run, "matmul_q8", MIDGE_MATMUL_OPERANDS, true,
                                              midge_gemm_name_q8};
