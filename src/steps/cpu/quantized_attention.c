#include "steps/cpu/quantized_attention.h"

typedef struct {
    const midge_call *call;
    uint32_t worker;
    midge_product_worker keys;
    midge_product_worker values;
    uint8_t *tile;
} attention_worker;

static void attend(attention_worker *self, size_t matrix, midge_part rows) {
    const midge_call *call = self->call;
    const midge_quantized_attention_params *params = call->params;
    const midge_product *keys = &params->keys, *values = &params->values;
    const size_t query_bytes = (size_t)keys->depth * keys->left_bytes;
    const size_t output_bytes = (size_t)values->columns * values->output_bytes;
    const size_t left = midge_pack_right(&self->keys, matrix, (midge_part){0, keys->columns});
    midge_pack_right(&self->values, matrix, (midge_part){0, values->columns});
    const uint8_t *queries = midge_call_operand(call, MIDGE_QUANTIZED_QUERIES);
    uint8_t *output = midge_call_operand(call, MIDGE_QUANTIZED_OUTPUT);
    for (size_t row = rows.first, end = row + rows.count; row < end && midge_should_continue(call);
         row += MIDGE_PRODUCT_ROWS) {
        const size_t count = MIDGE_MIN(end - row, MIDGE_PRODUCT_ROWS);
        const size_t number = matrix * keys->rows + row;
        midge_multiply_rows(&self->keys, queries + (left * keys->rows + row) * query_bytes, count,
                            self->tile);
        midge_run_maps_in_tile(call, self->worker, number * keys->columns, count * keys->columns,
                               self->tile);
        midge_softmax_quantized_rows(call->context->kernels, &params->softmax,
                                     midge_call_operand(call, MIDGE_QUANTIZED_TABLES), self->tile,
                                     count, self->tile);
        midge_multiply_rows(&self->values, self->tile, count, output + number * output_bytes);
    }
}

static void run_part(const void *job, uint32_t task, uint32_t worker) {
    const midge_parts *parts = job;
    const midge_call *call = parts->call;
    const midge_quantized_attention_params *params = call->params;
    uint8_t *scratch = (uint8_t *)midge_call_operand(call, MIDGE_QUANTIZED_SCRATCH) +
                       (size_t)worker * params->worker_bytes;
    attention_worker self = {call, worker, .tile = scratch + params->tile_offset};
    midge_start_product(&self.keys, &params->keys, call, MIDGE_QUANTIZED_KEYS, scratch);
    midge_start_product(&self.values, &params->values, call, MIDGE_QUANTIZED_VALUES,
                        scratch + params->values_offset);
    const uint32_t row_parts = params->row_parts;
    const midge_part blocks =
        midge_part_of((size_t)params->matrices * row_parts, 1, parts->count, task);
    for (size_t i = blocks.first; i < blocks.first + blocks.count && midge_should_continue(call);
         i++)
        attend(&self, i / row_parts,
               midge_part_of(params->keys.rows, self.keys.products->tile_rows, row_parts,
                             (uint32_t)(i % row_parts)));
}

static midge_status run(const midge_call *call) {
    const midge_quantized_attention_params *params = call->params;
    const uint32_t blocks = params->matrices * params->row_parts;
    const midge_parts parts = {call, params->is_parallel ? MIDGE_MIN(blocks, MIDGE_MAX_PARTS) : 1};
    midge_parallel_for(params->is_parallel ? call->context->parallel : NULL, run_part, &parts,
                       parts.count);
    return MIDGE_OK;
}

const midge_step_kind midge_step_quantized_attention = {.run = run,
                                                        .name = "vector_quantized_attention",
                                                        .operand_count = MIDGE_QUANTIZED_OPERANDS,
                                                        .has_block = true};
