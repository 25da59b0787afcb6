#include "steps/cpu/quantized_softmax.h"

#include <string.h>

#include "kernels/copies.h"
#include "steps/cpu/parts.h"

// Each pass covers this many rows before the next starts. The rows' reciprocals are long chains of
// dependent multiplications, which can then overlap.
enum { ROWS_IN_PASS = 8 };

// 8 bits ------------------------------------------------------------------------------------------

void midge_tabulate_softmax(const midge_softmax_q8_params *params, midge_softmax_weights *table) {
    memset(table, 0, sizeof *table);
    int32_t ceiling = 0;
    for (int32_t distance = UINT8_MAX; distance >= 0; distance--) {
        const int32_t weight = midge_softmax_weight(params, distance);
        table->weights[distance] = weight;
        midge_set_softmax_term(&table->terms, (size_t)distance, midge_softmax_term(weight));
        ceiling = MIDGE_MAX(ceiling, weight);
        table->ceilings[distance / MIDGE_DISTANCE_GROUP] = ceiling;
    }
}

// In a long row, most distances are too far to get any share.
static size_t distances_with_shares(const midge_softmax_weights *table,
                                    midge_multiplier multiplier) {
    size_t groups = 0;
    while (groups < MIDGE_COUNT(table->ceilings) &&
           midge_softmax_share(table->ceilings[groups], multiplier))
        groups++;
    return groups * MIDGE_DISTANCE_GROUP;
}

static void short_rows_q8(const midge_kernels *kernels, midge_softmax_q8_params params,
                          const midge_softmax_weights *table, const uint8_t *input,
                          uint8_t *output) {
    const size_t depth = (size_t)params.depth;
    uint8_t elements[MIDGE_MAX_SHORT_SOFTMAX][MIDGE_SOFTMAX_COLUMNS];
    memset(elements, 0, depth * sizeof *elements);
    for (size_t first = 0; first < (size_t)params.rows; first += MIDGE_SOFTMAX_COLUMNS) {
        const size_t count = MIDGE_MIN((size_t)params.rows - first, MIDGE_SOFTMAX_COLUMNS);
        kernels->copies->transpose(&(midge_move){input + first * depth, (ptrdiff_t)depth,
                                                 (uint8_t *)elements, MIDGE_SOFTMAX_COLUMNS, count,
                                                 depth},
                                   1);
        kernels->quantized_rows->softmax_columns_q8(&(midge_softmax_columns){
            elements, depth, count, params.input.flip, table->weights, params.output});
        kernels->copies->transpose(&(midge_move){(const uint8_t *)elements, MIDGE_SOFTMAX_COLUMNS,
                                                 output + first * depth, (ptrdiff_t)depth, depth,
                                                 count},
                                   1);
    }
}

static void long_rows_q8(const midge_kernels *kernels, midge_softmax_q8_params params,
                         const midge_softmax_weights *table, const uint8_t *input,
                         uint8_t *output) {
    const size_t depth = (size_t)params.depth;
    for (size_t first = 0; first < (size_t)params.rows; first += ROWS_IN_PASS) {
        const size_t count = MIDGE_MIN((size_t)params.rows - first, ROWS_IN_PASS);
        midge_softmax_shares rows[ROWS_IN_PASS];
        uint64_t sums[ROWS_IN_PASS];
        for (size_t i = 0; i < count; i++, input += depth)
            rows[i] = (midge_softmax_shares){
                .input = input,
                .length = depth,
                .flip = params.input.flip,
                .greatest = kernels->quantized_rows->greatest_byte(input, depth, params.input.flip),
                .weights = table->weights,
                .format = params.output,
            };
        for (size_t i = 0; i < count; i++)
            sums[i] = kernels->quantized_rows->sum_terms(&rows[i], &table->terms);
        for (size_t i = 0; i < count; i++)
            rows[i].multiplier = midge_softmax_multiplier(sums[i], 8);
        for (size_t i = 0; i < count; i++, output += depth) {
            rows[i].output = output;
            rows[i].distances = distances_with_shares(table, rows[i].multiplier);
            kernels->quantized_rows->share_q8(&rows[i]);
        }
    }
}

// 16 bits -----------------------------------------------------------------------------------------

static void rows_q16(const midge_kernels *kernels, midge_softmax_q16_params params,
                     const midge_softmax_tables *tables, const int16_t *input, int16_t *output) {
    const size_t depth = (size_t)params.depth;
    for (size_t first = 0; first < (size_t)params.rows; first += ROWS_IN_PASS) {
        const size_t count = MIDGE_MIN((size_t)params.rows - first, ROWS_IN_PASS);
        uint64_t sums[ROWS_IN_PASS];
        for (size_t i = 0; i < count; i++, input += depth)
            sums[i] = kernels->quantized_rows->exponentiate_q16(input, depth, params.multiplier,
                                                                &tables->exp, output + i * depth);
        for (size_t i = 0; i < count; i++, output += depth) {
            const midge_softmax_reciprocal by = midge_softmax_reciprocal_q16(tables, sums[i]);
            kernels->quantized_rows->share_q16(output, depth, by.factor, by.shift);
        }
    }
}

// Either width ------------------------------------------------------------------------------------

void midge_softmax_quantized_rows(const midge_kernels *kernels,
                                  const midge_quantized_softmax *softmax, const void *tables,
                                  const void *input, size_t rows, void *output) {
    enum { LEAST_TRANSPOSED_ROWS = 16 };
    if (softmax->is_q16) {
        midge_softmax_q16_params params = softmax->of.q16;
        params.rows = (int32_t)rows;
        rows_q16(kernels, params, tables, input, output);
        return;
    }
    midge_softmax_q8_params params = softmax->of.q8;
    params.rows = (int32_t)rows;
    if (params.depth <= MIDGE_MAX_SHORT_SOFTMAX && rows >= LEAST_TRANSPOSED_ROWS)
        short_rows_q8(kernels, params, tables, input, output);
    else
        long_rows_q8(kernels, params, tables, input, output);
}

static size_t rows_of(const midge_quantized_softmax *softmax) {
    return (size_t)(softmax->is_q16 ? softmax->of.q16.rows : softmax->of.q8.rows);
}

static size_t row_bytes_of(const midge_quantized_softmax *softmax) {
    return softmax->is_q16 ? (size_t)softmax->of.q16.depth * sizeof(int16_t)
                           : (size_t)softmax->of.q8.depth;
}

static void run_part(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const midge_parts *parts = argument;
    const midge_call *call = parts->call;
    const midge_part rows = midge_part_of(rows_of(call->params), 1, parts->count, task);
    const size_t offset = rows.first * row_bytes_of(call->params);
    midge_softmax_quantized_rows(call->context->kernels, call->params, midge_call_operand(call, 2),
                                 (const uint8_t *)midge_call_operand(call, 0) + offset, rows.count,
                                 (uint8_t *)midge_call_operand(call, 1) + offset);
}

static midge_status run(const midge_call *call) {
    const size_t rows = rows_of(call->params);
    return midge_run_parts(call, run_part, (uint64_t)rows * row_bytes_of(call->params), rows);
}

const midge_step_kind midge_step_quantized_softmax = {
    .run = run, .name = "vector_quantized_softmax", .operand_count = 3};
