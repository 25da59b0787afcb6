// The element-wise sums and products of an integer LSTM.

#include "kernels/mcu/arrays.h"
#include "kernels/mcu/lanes.h"

void midge_mcu_sum_gate(const int32_t *input, midge_multiplier input_multiplier,
                        const int32_t *recurrent, midge_multiplier recurrent_multiplier,
                        uint32_t count, int16_t *gate) {
    MIDGE_FOR_LANES (i, count) {
        const midge_lanes first = lanes_saturate_int16(
            lanes_rescale(MIDGE_LANES_LOAD(int32_t, input + i, count - i), input_multiplier));
        const midge_lanes second = lanes_rescale(
            MIDGE_LANES_LOAD(int32_t, recurrent + i, count - i), recurrent_multiplier);
        MIDGE_LANES_STORE(int16_t, gate + i, count - i,
                          lanes_saturate_int16(lanes_add_saturating(first, second)));
    }
}

void midge_mcu_update_cell(const midge_mcu_cell_update *update, uint32_t count, int16_t *cell) {
    const midge_mcu_cell_update own = *update;
    MIDGE_FOR_LANES (i, count) {
        const midge_lanes kept =
            lanes_rescale(MIDGE_LANES_LOAD(int16_t, own.forget + i, count - i) *
                              MIDGE_LANES_LOAD(int16_t, cell + i, count - i),
                          own.to_kept);
        const midge_lanes added =
            lanes_rescale(MIDGE_LANES_LOAD(int16_t, own.input + i, count - i) *
                              MIDGE_LANES_LOAD(int16_t, own.candidate + i, count - i),
                          own.to_added);
        MIDGE_LANES_STORE(
            int16_t, cell + i, count - i,
            lanes_clamp(kept + lanes_saturate_int16(added), own.format.min, own.format.max));
    }
}

void midge_mcu_multiply_q16(const int16_t *factors, midge_multiplier multiplier, midge_q16 format,
                            uint32_t count, int16_t *values) {
    const int32_t zero_point = format.zero_point;
    MIDGE_FOR_LANES (i, count) {
        const midge_lanes products = MIDGE_LANES_LOAD(int16_t, factors + i, count - i) *
                                     MIDGE_LANES_LOAD(int16_t, values + i, count - i);
        MIDGE_LANES_STORE(int16_t, values + i, count - i,
                          lanes_clamp(lanes_rescale(products, multiplier), format.min - zero_point,
                                      format.max - zero_point) +
                              zero_point);
    }
}
