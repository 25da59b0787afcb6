// The binary steps for quantised types.

#include <stdlib.h>

#include "steps/elementwise/batch.h"
#include "steps/elementwise/binary.h"
#include "steps/elementwise/broadcast.h"

// Computes any function but DIV. The zero points have already been subtracted from a and b.
static MIDGE_ALWAYS_INLINE int32_t combine(midge_binary_function function, bool is_q8, int32_t a,
                                           int32_t b, const midge_binary_multipliers *by) {
    if (function == MIDGE_BINARY_PRELU)
        return a >= 0 ? midge_rescale(a, by->a) : midge_rescale(a * b, by->b);
    if (function == MIDGE_BINARY_MUL)
        return midge_rescale(a * b, by->output);

    const int32_t gain = 1 << midge_binary_shift(function, is_q8);
    a = midge_rescale(a * gain, by->a);
    b = midge_rescale(b * gain, by->b);
    if (function == MIDGE_BINARY_SQUARED_DIFFERENCE)
        return midge_rescale((a - b) * (a - b), by->output);
    return midge_rescale(function == MIDGE_BINARY_ADD ? a + b : a - b, by->output);
}

// 8 bits ------------------------------------------------------------------------------------------

static MIDGE_ALWAYS_INLINE uint8_t apply_q8(midge_binary_function function, uint8_t a, uint8_t b,
                                            const midge_binary_q8 *q) {
    if (function == MIDGE_BINARY_ADD || function == MIDGE_BINARY_SUB)
        return midge_add_q8(a, b, function == MIDGE_BINARY_ADD ? 1 : -1, q);
    if (function == MIDGE_BINARY_MAXIMUM)
        return MIDGE_MAX(a ^ q->a.flip, b ^ q->a.flip) ^ q->a.flip;
    if (function == MIDGE_BINARY_MINIMUM)
        return MIDGE_MIN(a ^ q->a.flip, b ^ q->a.flip) ^ q->a.flip;
    const midge_binary_multipliers by = {q->a_multiplier, q->b_multiplier, q->output_multiplier};
    return midge_q8_store(
        combine(function, true, midge_q8_load(a, q->a), midge_q8_load(b, q->b), &by), q->output);
}

static MIDGE_ALWAYS_INLINE midge_status map_q8(const midge_span *span,
                                               midge_binary_function function) {
    // Use local copies. A byte store may alias anything else, which would force the compiler to
    // reload.
    const midge_binary_q8 numbers = ((const midge_binary_params *)span->params)->numbers.q8;
    const size_t count = span->count;
    const uint8_t *a = span->a;
    const uint8_t *b = span->b;
    uint8_t *output = span->output;
    for (size_t i = 0; i < count; i++)
        output[i] = apply_q8(function, a[i], b[i], &numbers);
    return MIDGE_OK;
}

static midge_status span_q8(const midge_span *span) {
    switch (((const midge_binary_params *)span->params)->function) {
    case MIDGE_BINARY_ADD:
        return map_q8(span, MIDGE_BINARY_ADD);
    case MIDGE_BINARY_SUB:
        return map_q8(span, MIDGE_BINARY_SUB);
    case MIDGE_BINARY_MUL:
        return map_q8(span, MIDGE_BINARY_MUL);
    case MIDGE_BINARY_PRELU:
        return map_q8(span, MIDGE_BINARY_PRELU);
    case MIDGE_BINARY_SQUARED_DIFFERENCE:
        return map_q8(span, MIDGE_BINARY_SQUARED_DIFFERENCE);
    case MIDGE_BINARY_MAXIMUM:
        return map_q8(span, MIDGE_BINARY_MAXIMUM);
    default:
        return map_q8(span, MIDGE_BINARY_MINIMUM);
    }
}

static midge_status run_binary_q8(const midge_call *call) {
    const midge_binary_params *params = call->params;
    return midge_run_spans(call, &params->loop, (midge_span_sizes){1, 1, 1}, span_q8);
}

// Any mixture of types ----------------------------------------------------------------------------

// a / b * multiplier, for b > 0, by way of b's reciprocal. Both are first shifted to fill 32 bits.
static int32_t divide_quantized(int32_t a, int32_t b, midge_multiplier multiplier) {
    const int32_t a_gain = 31 - midge_floor_log2(2 * (uint64_t)(a < 0 ? ~a : a) + 1);
    const int32_t b_log2 = midge_floor_log2((uint64_t)b);
    const int32_t b_fraction = (int32_t)((uint32_t)b << (31 - b_log2) & INT32_MAX);
    const int32_t quotient = midge_multiply_q31(midge_shift_left_saturating(a, a_gain),
                                                midge_reciprocal_of_one_plus_q31(b_fraction));
    multiplier.exponent = MIDGE_MAX(multiplier.exponent - a_gain - b_log2, -32);
    return midge_rescale(quotient, multiplier);
}

static midge_status span_quantized(const midge_span *span) {
    const midge_binary_params *params = span->params;
    const midge_binary_function function = (midge_binary_function)params->function;
    const midge_binary_quantized q = params->numbers.quantized;
    const size_t end = span->count;
    for (midge_batch at = midge_batch_from(0, end); at.count; at = midge_batch_after(at, end)) {
        int32_t values[MIDGE_BATCH];
        int32_t b_values[MIDGE_BATCH];
        midge_batch_load(at, (midge_type)params->type, span->a, values);
        midge_batch_load(at, q.b_type, span->b, b_values);
        for (size_t i = 0; i < at.count; i++) {
            const int32_t a = values[i] - q.a_zero_point;
            const int32_t b = b_values[i] - q.b_zero_point;
            if (function == MIDGE_BINARY_DIV && b == 0)
                return midge_fail_division(span->error);
            const int32_t result =
                function == MIDGE_BINARY_DIV
                    ? divide_quantized(b < 0 ? -a : a, abs(b), q.multipliers.output)
                    : combine(function, false, a, b, &q.multipliers);
            values[i] = midge_q16_store(result, q.output);
        }
        midge_batch_store(at, q.output_type, span->output, values);
    }
    return MIDGE_OK;
}

static midge_status run_binary_quantized(const midge_call *call) {
    const midge_binary_params *params = call->params;
    const midge_span_sizes sizes = {midge_type_size((midge_type)params->type),
                                    midge_type_size(params->numbers.quantized.b_type),
                                    midge_type_size(params->numbers.quantized.output_type)};
    return midge_run_spans(call, &params->loop, sizes, span_quantized);
}

const midge_step_kind midge_step_binary_q8 = {
    .run = run_binary_q8, .name = "binary_q8", .operand_count = 3};
const midge_step_kind midge_step_binary_quantized = {
    .run = run_binary_quantized, .name = "binary_quantized", .operand_count = 3};
