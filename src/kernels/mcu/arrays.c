// Element-wise operators on int8.

#include "kernels/mcu/arrays.h"

#include "kernels/mcu/lanes.h"

static MIDGE_ALWAYS_INLINE midge_lanes to_common_scale(midge_lanes elements, int32_t zero_point,
                                                       midge_multiplier multiplier) {
    return lanes_rescale((elements - zero_point) * (1 << MIDGE_ADD_Q8_SHIFT), multiplier);
}

void midge_mcu_add(const midge_binary_q8 *numbers, const int8_t *a, const int8_t *b, size_t count,
                   int8_t *output) {
    const midge_binary_q8 q = *numbers;
    MIDGE_FOR_LANES (i, count) {
        const midge_lanes sums = to_common_scale(MIDGE_LANES_LOAD(int8_t, a + i, count - i),
                                                 midge_q8_signed_zero_point(q.a), q.a_multiplier) +
                                 to_common_scale(MIDGE_LANES_LOAD(int8_t, b + i, count - i),
                                                 midge_q8_signed_zero_point(q.b), q.b_multiplier);
        MIDGE_LANES_STORE(int8_t, output + i, count - i,
                          lanes_to_int8(lanes_rescale(sums, q.output_multiplier),
                                        midge_q8_signed_zero_point(q.output)));
    }
}
