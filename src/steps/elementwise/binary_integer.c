// The binary step for bool and for integers that are not quantised.

#include "base/type.h"
#include "steps/elementwise/binary.h"
#include "steps/elementwise/broadcast.h"

static uint64_t integer_power(uint64_t base, uint64_t exponent) {
    uint64_t result = 1;
    for (; exponent; exponent /= 2, base *= base)
        result *= exponent % 2 ? base : 1;
    return result;
}

static int64_t divide_integers(midge_binary_function function, int64_t a, int64_t b) {
    if (b == -1) // INT64_MIN / -1 would overflow.
        return function == MIDGE_BINARY_FLOOR_MOD ? 0 : (int64_t) - (uint64_t)a;
    const bool was_rounded_up = a % b != 0 && (a < 0) != (b < 0);
    if (function == MIDGE_BINARY_FLOOR_MOD)
        return a % b + (was_rounded_up ? b : 0);
    return a / b - (function == MIDGE_BINARY_FLOOR_DIV && was_rounded_up);
}

static uint64_t apply_to_integers(midge_binary_function function, midge_type type, int64_t a,
                                  int64_t b) {
    const uint64_t a_bits = (uint64_t)a;
    const uint64_t b_bits = (uint64_t)b;
    const bool a_is_less = type == MIDGE_UINT64 ? a_bits < b_bits : a < b;
    switch (function) {
    case MIDGE_BINARY_ADD:
        return a_bits + b_bits;
    case MIDGE_BINARY_SUB:
        return a_bits - b_bits;
    case MIDGE_BINARY_MUL:
        return a_bits * b_bits;
    case MIDGE_BINARY_SQUARED_DIFFERENCE:
        return integer_power(a_bits - b_bits, 2);
    case MIDGE_BINARY_MAXIMUM:
        return a_is_less ? b_bits : a_bits;
    case MIDGE_BINARY_MINIMUM:
        return a_is_less ? a_bits : b_bits;
    case MIDGE_BINARY_POW:
        return integer_power(a_bits, b_bits);
    case MIDGE_BINARY_AND:
        return a_bits & b_bits;
    case MIDGE_BINARY_XOR:
        return a_bits ^ b_bits;
    case MIDGE_BINARY_SHIFT_LEFT:
        return b_bits < 64 ? a_bits << b_bits : 0;
    case MIDGE_BINARY_SHIFT_RIGHT:
        return (uint64_t)(a >> midge_clamp(midge_saturate(b), 0, (int)midge_type_bits(type) - 1));
    default:
        return (uint64_t)divide_integers(function, a, b);
    }
}

static midge_status span_integer(const midge_span *span) {
    const midge_binary_params *params = span->params;
    const midge_binary_function function = (midge_binary_function)params->function;
    const midge_type type = (midge_type)params->type;
    const midge_range range = params->numbers.f32;
    const int64_t min = midge_is_unbounded(range.min) ? INT64_MIN : (int32_t)range.min;
    const int64_t max = midge_is_unbounded(range.max) ? INT64_MAX : (int32_t)range.max;
    const bool divides = function == MIDGE_BINARY_DIV || function == MIDGE_BINARY_FLOOR_DIV ||
                         function == MIDGE_BINARY_FLOOR_MOD;

    for (size_t i = 0; i < span->count; i++) {
        const int64_t a = midge_load_integer(type, span->a, i);
        const int64_t b = midge_load_integer(type, span->b, i);
        if (divides && b == 0)
            return midge_fail_division(span->error);
        if (function == MIDGE_BINARY_POW && b < 0)
            return midge_fail_power(span->error, b);
        // The result wraps around to the type first, and then the activation clamps it.
        midge_store_integer(type, span->output, i,
                            (int64_t)apply_to_integers(function, type, a, b));
        const int64_t result = midge_load_integer(type, span->output, i);
        if (result < min || result > max)
            midge_store_integer(type, span->output, i, result < min ? min : max);
    }
    return MIDGE_OK;
}

static midge_status run_binary_integer(const midge_call *call) {
    const midge_binary_params *params = call->params;
    const size_t size = midge_type_size((midge_type)params->type);
    return midge_run_spans(call, &params->loop, (midge_span_sizes){size, size, size}, span_integer);
}

const midge_step_kind midge_step_binary_integer = {
    .run = run_binary_integer, .name = "binary_integer", .operand_count = 3};
