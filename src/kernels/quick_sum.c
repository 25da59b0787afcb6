#include <math.h>

#include "kernels/maps.h"

static double real_value(midge_multiplier multiplier) {
    return ldexp(multiplier.mantissa, multiplier.exponent - 31);
}

midge_quick_sum midge_quick_sum_of(const midge_binary_q8 *numbers, int32_t sign) {
    const double step = real_value(numbers->output_multiplier);
    const double a = ldexp(real_value(numbers->a_multiplier) * step, MIDGE_ADD_Q8_SHIFT);
    const double b = ldexp(real_value(numbers->b_multiplier) * step, MIDGE_ADD_Q8_SHIFT);
    const double reach = UINT8_MAX * (a + b) + 2.0;
    if (reach > 1 << 16)
        return (midge_quick_sum){.error_margin = 1}; // Every result is in doubt.

    // Bound the error. Before its last rounding, the exact fixed-point sum is within 3 * step of
    // the real sum. Rounding changes each factor below by at most a half.
    const int32_t shift = 30 - midge_floor_log2((uint64_t)reach);
    const int32_t error = (int32_t)ldexp(3.0 * step, shift) + UINT8_MAX + 2;
    const int32_t a_factor = (int32_t)(ldexp(a, shift) + 0.5);
    const int32_t b_factor = sign * (int32_t)(ldexp(b, shift) + 0.5);
    const int32_t zero = a_factor * numbers->a.zero_point + b_factor * numbers->b.zero_point;
    return (midge_quick_sum){a_factor, b_factor, (1 << (shift - 1)) + error - zero, shift,
                             2 * error};
}
