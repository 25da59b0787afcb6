#include "steps/cpu/log_softmax.h"

#include "kernels/kernels.h"
#include "kernels/reductions.h"
#include "steps/cpu/parts.h"

// Any result from minus this down, in Q5.26, becomes the lowest output. Clamping both terms of a
// difference to it prevents overflow.
enum { LOG_LIMIT = 1 << 30 };

void midge_tabulate_log_softmax(const midge_softmax_q8_params *params,
                                midge_log_softmax_table *table) {
    for (int32_t distance = 0; distance <= UINT8_MAX; distance++) {
        table->terms[distance] = midge_softmax_term(midge_softmax_weight(params, distance));
        table->exponents[distance] =
            distance > params->radius
                ? -LOG_LIMIT
                : MIDGE_MAX(midge_rescale(-distance, params->multiplier), -LOG_LIMIT);
    }
}

static void log_softmax_part(const void *job, uint32_t task, uint32_t worker) {
    (void)worker;
    const midge_parts *parts = job;
    const midge_call *call = parts->call;
    const midge_kernels *kernels = call->context->kernels;
    const midge_softmax_q8_params params = *(const midge_softmax_q8_params *)call->params;
    const midge_part rows = midge_part_of((size_t)params.rows, 1, parts->count, task);
    const size_t depth = (size_t)params.depth;
    const uint8_t *input = (const uint8_t *)midge_call_operand(call, 0) + rows.first * depth;
    uint8_t *output = (uint8_t *)midge_call_operand(call, 1) + rows.first * depth;
    const midge_log_softmax_table *table = midge_call_operand(call, 2);

    // The mantissa is so near 1 that this only shifts from Q5.26 to the output's steps of 1/16.
    const midge_multiplier to_output = {INT32_MAX, 4 - 26};
    enum { BUFFERED = 1024, ROWS_TOGETHER = 16 };
    int32_t results[BUFFERED];
    size_t waiting = 0;
    for (size_t row = 0; row < rows.count; row += ROWS_TOGETHER) {
        const size_t count = MIDGE_MIN(rows.count - row, ROWS_TOGETHER);
        int32_t greatest[ROWS_TOGETHER] = {0}, log_sums[ROWS_TOGETHER];
        kernels->reductions->reducers[MIDGE_MAX_U8](
            &(midge_reduce_job){.input = input,
                                .end = input + count * depth,
                                .items = {count, depth},
                                .groups = {1},
                                .terms = {depth, 1},
                                .columns = 1,
                                .flip = params.input.flip,
                                .totals = greatest});
        for (size_t i = 0; i < count; i++) {
            const uint32_t *terms = table->terms + greatest[i];
            uint64_t sum = 0;
            for (size_t k = 0; k < depth; k++)
                sum += *(terms - (input[i * depth + k] ^ params.input.flip));
            log_sums[i] = MIDGE_MIN(midge_log_q26(sum), LOG_LIMIT);
        }
        for (size_t i = 0; i < count; i++) {
            const int32_t *exponents = table->exponents + greatest[i];
            for (size_t left = depth; left;) {
                const size_t piece = MIDGE_MIN(left, BUFFERED - waiting);
                for (size_t k = 0; k < piece; k++)
                    results[waiting + k] =
                        *(exponents - (input[k] ^ params.input.flip)) - log_sums[i];
                input += piece;
                left -= piece;
                waiting += piece;
                if (waiting == BUFFERED || (!left && row + i + 1 == rows.count)) {
                    kernels->reductions->rescale_sums(results, waiting, 0, to_output, params.output,
                                                      output);
                    output += waiting;
                    waiting = 0;
                }
            }
        }
    }
}

static midge_status run_log_softmax(const midge_call *call) {
    const midge_softmax_q8_params *params = call->params;
    const uint64_t work = (uint64_t)params->rows * (2 * (uint64_t)params->depth + 32);
    return midge_run_parts(call, log_softmax_part, work, (size_t)params->rows);
}

const midge_step_kind midge_step_vector_log_softmax_q8 = {
    .run = run_log_softmax, .name = "vector_log_softmax_q8", .operand_count = 3};
