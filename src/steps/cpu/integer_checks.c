#include "steps/cpu/integer_checks.h"

#include "steps/elementwise/binary.h"

// These loops have no early exit, so that the compiler can vectorise them.
#define DEFINE_HAS_ZERO(name, type)                                                                \
    static bool name(const type *values, size_t count) {                                           \
        type found = 0;                                                                            \
        for (size_t i = 0; i < count; i++)                                                         \
            found |= (type)(values[i] == 0);                                                       \
        return found != 0;                                                                         \
    }

DEFINE_HAS_ZERO(has_zero_8, uint8_t)
DEFINE_HAS_ZERO(has_zero_16, uint16_t)
DEFINE_HAS_ZERO(has_zero_32, uint32_t)
DEFINE_HAS_ZERO(has_zero_64, uint64_t)

static midge_status check_divisors(const midge_call *call) {
    const midge_integer_check_params *params = call->params;
    const void *values = midge_call_operand(call, 0);
    const size_t size = params->element_bytes, count = params->count;
    const bool has_zero = size == 1   ? has_zero_8(values, count)
                          : size == 2 ? has_zero_16(values, count)
                          : size == 4 ? has_zero_32(values, count)
                                      : has_zero_64(values, count);
    return has_zero ? midge_fail_division(call->context->error) : MIDGE_OK;
}

static midge_status check_exponents(const midge_call *call) {
    const size_t count = ((const midge_integer_check_params *)call->params)->count;
    const int32_t *values = midge_call_operand(call, 0);
    int32_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= values[i];
    if (bits >= 0)
        return MIDGE_OK;
    while (*values >= 0)
        values++;
    return midge_fail_power(call->context->error, *values);
}

const midge_step_kind midge_step_vector_check_divisors = {
    .run = check_divisors, .name = "vector_check_divisors", .operand_count = 1};
const midge_step_kind midge_step_vector_check_exponents = {
    .run = check_exponents, .name = "vector_check_exponents", .operand_count = 1};
