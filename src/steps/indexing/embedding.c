#include "steps/indexing/embedding.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/shape.h"
#include "numeric/real.h"
#include "steps/indexing/indexed.h"

static void dequantize_block(const midge_embed_hybrid_params *params, const void *table,
                             size_t from, float scale, void *output, size_t to) {
    const size_t count = (size_t)params->block_size;
    if (params->table_type == MIDGE_INT8 && params->output_type == MIDGE_FLOAT32) {
        for (size_t i = 0; i < count; i++)
            ((float *)output)[to + i] = (float)((const int8_t *)table)[from + i] * scale;
        return;
    }
    if (params->table_type == MIDGE_INT4 && params->output_type == MIDGE_FLOAT32 &&
        (from | count) % 2 == 0) {
        const uint8_t *restrict pairs = (const uint8_t *)table + from / 2;
        float *restrict values = (float *)output + to;
        for (size_t i = 0; i < count / 2; i++) {
            values[2 * i] = (float)((int32_t)((uint32_t)pairs[i] << 28) >> 28) * scale;
            values[2 * i + 1] = (float)((int32_t)((uint32_t)pairs[i] << 24) >> 28) * scale;
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const float element =
            (float)midge_load_integer((midge_type)params->table_type, table, from + i);
        midge_store_real((midge_type)params->output_type, output, to + i,
                         (double)(element * scale));
    }
}

static midge_status run_embed_hybrid(const midge_call *call) {
    const midge_embed_hybrid_params *params = call->params;
    const int32_t *ids = midge_call_operand(call, 0);
    const void *table = midge_call_operand(call, 1);
    const void *scales = midge_call_operand(call, 2);
    void *output = midge_call_operand(call, 3);
    const size_t length = (size_t)params->table.row_length;
    for (size_t i = 0; i < (size_t)params->table.id_count; i++) {
        MIDGE_TRY(midge_check_index(call->context->error, ids[i], params->table.rows));
        const size_t row = (size_t)ids[i];
        size_t block = row * (size_t)params->scale_stride;
        for (size_t column = 0; column < length; column += (size_t)params->block_size, block++) {
            const float scale =
                (float)midge_load_real((midge_type)params->scale_type, scales, block);
            dequantize_block(params, table, row * length + column, scale, output,
                             i * length + column);
        }
    }
    return MIDGE_OK;
}

static midge_status find_bag(const midge_call *call, size_t id, size_t *bag) {
    const midge_shape *bags = &((const midge_embed_bags_params *)call->params)->bags;
    const int32_t *indices = midge_call_operand(call, MIDGE_BAGS_INDICES);
    indices += id * (size_t)(bags->rank + 1);
    *bag = 0;
    for (int32_t axis = 0; axis < bags->rank; axis++) {
        MIDGE_TRY(midge_check_index(call->context->error, indices[axis], bags->dims[axis]));
        *bag = *bag * (size_t)bags->dims[axis] + (size_t)indices[axis];
    }
    return MIDGE_OK;
}

static midge_status run_embed_bags(const midge_call *call) {
    const midge_embed_bags_params *params = call->params;
    const int32_t *ids = midge_call_operand(call, MIDGE_BAGS_IDS);
    const float *weights = midge_call_operand(call, MIDGE_BAGS_WEIGHTS);
    const float *table = midge_call_operand(call, MIDGE_BAGS_TABLE);
    float *output = midge_call_operand(call, MIDGE_BAGS_OUTPUT);
    midge_bag *bags = midge_call_operand(call, MIDGE_BAGS_SCRATCH);
    const size_t bag_count = (size_t)midge_shape_count(&params->bags);
    const size_t length = (size_t)params->table.row_length;
    const bool takes_root = params->combiner == MIDGE_COMBINE_SQRTN;
    memset(output, 0, bag_count * length * sizeof *output);
    memset(bags, 0, bag_count * sizeof *bags);

    for (size_t i = 0; i < (size_t)params->table.id_count && midge_should_continue(call); i++) {
        size_t bag;
        MIDGE_TRY(midge_check_index(call->context->error, ids[i], params->table.rows));
        MIDGE_TRY(find_bag(call, i, &bag));
        bags[bag].divisor += takes_root ? weights[i] * weights[i] : weights[i];
        bags[bag].count++;
        for (size_t column = 0; column < length; column++)
            output[bag * length + column] += table[(size_t)ids[i] * length + column] * weights[i];
    }
    for (size_t bag = 0; params->combiner != MIDGE_COMBINE_SUM && bag < bag_count; bag++) {
        const float divisor = takes_root ? sqrtf(bags[bag].divisor) : bags[bag].divisor;
        for (size_t column = 0; bags[bag].count && column < length; column++)
            output[bag * length + column] /= divisor;
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_embed_hybrid = {
    .run = run_embed_hybrid, .name = "embed_hybrid", .operand_count = 4};
const midge_step_kind midge_step_embed_bags = {
    .run = run_embed_bags, .name = "embed_bags", .operand_count = MIDGE_BAGS_OPERANDS};
