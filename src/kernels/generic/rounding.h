// Rounding vectors of floats to whole numbers.

#ifndef MIDGE_KERNELS_GENERIC_ROUNDING_H
#define MIDGE_KERNELS_GENERIC_ROUNDING_H

#include "kernels/generic/functions.h"

// Add this and round down, to round ties up. Adding exactly 0.5 would round 0.49999997 up to 1.
#define NEARLY_HALF 0x1.fffffep-2f

// Ties go to the even number. Floats from 2^23 up have no fraction, so adding 2^23 rounds one away.
INLINE f32s f32_round(f32s x) {
    const f32s magnitude = f32_abs(x), whole = f32_splat(0x1p23f);
    const f32s rounded = f32_sub(f32_add(magnitude, whole), whole);
    return f32_times_sign(f32_where_less(magnitude, whole, rounded, magnitude), x);
}

// A vector.h defines this macro if it has an instruction for the next function.
#ifndef HAS_FLOOR
INLINE f32s f32_floor(f32s x) {
    const f32s nearest = f32_round(x);
    return f32_where_less(x, nearest, f32_sub(nearest, f32_splat(1.0f)), nearest);
}
#endif

// Ties go away from zero, and NaN gives 0. Magnitudes are capped at 2^16.
INLINE i32s round_to_integer(f32s x) {
    const f32s magnitude = f32_min(f32_splat(0x1p16f), f32_max_number(f32_abs(x), f32_splat(0.0f)));
    return i32_truncate(f32_times_sign(f32_add(magnitude, f32_splat(NEARLY_HALF)), x));
}

#endif
