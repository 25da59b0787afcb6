#include "steps/cpu/quantized_softmax.h"

#include "steps/cpu/parts.h"
#include "steps/cpu/substitutes.h"

// Each pass covers this many rows before the next starts. The rows' reciprocals are long chains of
// dependent multiplications, which can then overlap.
enum { ROWS_IN_PASS = 8 };

// 8 bits ------------------------------------------------------------------------------------------

void midge_tabulate_softmax(const midge_softmax_q8_params *params, midge_softmax_weights *table) {
    int32_t ceiling = 0;
    for (int32_t distance = UINT8_MAX; distance >= 0; distance--) {
        const int32_t weight = midge_softmax_weight(params, distance);
        table->weights[distance] = weight;
        table->terms[UINT8_MAX - distance] = midge_softmax_term(weight);
        ceiling = MIDGE_MAX(ceiling, weight);
        table->ceilings[distance / MIDGE_DISTANCE_GROUP] = ceiling;
    }
}

// Scalar loads are as fast as a gather instruction, and every processor has them.
static MIDGE_ALWAYS_INLINE uint64_t sum_terms(const uint64_t *terms, const uint8_t *input,
                                              size_t length, bool is_signed) {
    enum { UNROLLING = 8 };
    uint64_t sums[2] = {0};
    size_t i = 0;
    for (; i + UNROLLING <= length; i += UNROLLING) {
        for (size_t j = 0; j < UNROLLING; j++)
            sums[j % 2] += terms[is_signed ? (int8_t)input[i + j] : input[i + j]];
    }
    for (; i < length; i++)
        sums[0] += terms[is_signed ? (int8_t)input[i] : input[i]];
    return sums[0] + sums[1];
}

static uint64_t sum_of_row(const midge_softmax_weights *table, const midge_softmax_shares *row) {
    const uint64_t *terms = table->terms + (UINT8_MAX - row->greatest);
    if (!row->flip)
        return sum_terms(terms, row->input, row->length, false);
    return sum_terms(terms - INT8_MIN, row->input, row->length, true);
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

void midge_softmax_rows_q8(const midge_kernels *kernels, midge_softmax_q8_params params,
                           const midge_softmax_weights *table, const uint8_t *input,
                           uint8_t *output) {
    enum { LEAST_VECTOR_DEPTH = 16 };
    if (params.depth < LEAST_VECTOR_DEPTH) {
        midge_softmax_from_q8(params, table->weights, input, 8, output);
        return;
    }
    const size_t depth = (size_t)params.depth;
    for (size_t first = 0; first < (size_t)params.rows; first += ROWS_IN_PASS) {
        const size_t count = MIDGE_MIN((size_t)params.rows - first, ROWS_IN_PASS);
        midge_softmax_shares rows[ROWS_IN_PASS];
        uint64_t sums[ROWS_IN_PASS];
        for (size_t i = 0; i < count; i++, input += depth, output += depth)
            rows[i] = (midge_softmax_shares){
                .input = input,
                .length = depth,
                .flip = params.input.flip,
                .greatest = kernels->quantized_rows->greatest_byte(input, depth, params.input.flip),
                .weights = table->weights,
                .format = params.output,
                .output = output,
            };
        for (size_t i = 0; i < count; i++)
            sums[i] = sum_of_row(table, &rows[i]);
        for (size_t i = 0; i < count; i++)
            rows[i].multiplier = midge_softmax_multiplier(sums[i], 8);
        for (size_t i = 0; i < count; i++) {
            rows[i].distances = distances_with_shares(table, rows[i].multiplier);
            kernels->quantized_rows->share_q8(&rows[i]);
        }
    }
}

typedef struct {
    midge_parts parts;
    midge_softmax_weights table;
} tabulated;

static void run_part_q8(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const tabulated *job = argument;
    const midge_call *call = job->parts.call;
    midge_softmax_q8_params params = *(const midge_softmax_q8_params *)call->params;
    const midge_part rows = midge_part_of((size_t)params.rows, 1, job->parts.count, task);
    const size_t first = rows.first * (size_t)params.depth;
    params.rows = (int32_t)rows.count;
    midge_softmax_rows_q8(call->context->kernels, params, &job->table,
                          (const uint8_t *)midge_call_operand(call, 0) + first,
                          (uint8_t *)midge_call_operand(call, 1) + first);
}

static uint64_t element_count(const midge_softmax_q8_params *params) {
    return (uint64_t)params->rows * (uint64_t)params->depth;
}

static midge_status run_q8(const midge_call *call) {
    const midge_softmax_q8_params *params = call->params;
    tabulated job;
    job.parts = (midge_parts){
        call, midge_part_count(call->context, element_count(params), (size_t)params->rows)};
    midge_tabulate_softmax(params, &job.table);
    midge_parallel_for(call->context->parallel, run_part_q8, &job, job.parts.count);
    return MIDGE_OK;
}

// The table has 256 weights to compute. Without it, each element's weight is computed twice.
static bool repays_table(const void *params) {
    return 2 * element_count(params) > UINT8_MAX;
}

const midge_substitute midge_vector_softmax_q8 = MIDGE_SUBSTITUTE(softmax_q8, run_q8, repays_table);

// 16 bits -----------------------------------------------------------------------------------------

void midge_softmax_rows_q16(const midge_kernels *kernels, midge_softmax_q16_params params,
                            const midge_softmax_tables *tables, const int16_t *input,
                            int16_t *output) {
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

static void run_part_q16(const void *argument, uint32_t task, uint32_t worker) {
    (void)worker;
    const midge_parts *parts = argument;
    const midge_call *call = parts->call;
    midge_softmax_q16_params params = *(const midge_softmax_q16_params *)call->params;
    const midge_part rows = midge_part_of((size_t)params.rows, 1, parts->count, task);
    const size_t first = rows.first * (size_t)params.depth;
    params.rows = (int32_t)rows.count;
    midge_softmax_rows_q16(call->context->kernels, params, midge_call_operand(call, 2),
                           (const int16_t *)midge_call_operand(call, 0) + first,
                           (int16_t *)midge_call_operand(call, 1) + first);
}

static midge_status run_q16(const midge_call *call) {
    const midge_softmax_q16_params *params = call->params;
    return midge_run_parts(call, run_part_q16, 2 * (uint64_t)params->rows * (uint64_t)params->depth,
                           (size_t)params->rows);
}

// The reference step is as fast on rows that fill only a small part of a vector.
static bool fills_vectors(const void *params) {
    return ((const midge_softmax_q16_params *)params)->depth >= 8;
}

const midge_substitute midge_vector_softmax_q16 = {
    &midge_step_softmax_q16,
    {.run = run_q16, .name = "vector_softmax_q16", .operand_count = 3},
    fills_vectors};
