// The microcontroller kernels reorder the roundings of numeric/. This checks that they keep its
// bits: for every input of the LSTM's curves, and for rescaling at the edges and at random.

#include "board.h"
#include "kernels/mcu/arrays.h"
#include "kernels/mcu/lanes.h"
#include "numeric/activation_q16.h"

enum { BLOCK = 64, MOST_INTEGER_BITS = 6, RESCALINGS = 200000 };

static bool curves_agree(int32_t first) {
    int16_t inputs[BLOCK], found[BLOCK];
    bool agrees = true;
    for (int32_t i = 0; i < BLOCK; i++)
        inputs[i] = found[i] = (int16_t)(first + i);
    midge_mcu_logistic(found, BLOCK);
    for (size_t i = 0; i < BLOCK; i++)
        agrees = agrees && found[i] == midge_logistic_series_q16(inputs[i]);
    for (int32_t bits = 0; bits <= MOST_INTEGER_BITS; bits++) {
        midge_mcu_tanh(inputs, bits, BLOCK, found);
        for (size_t i = 0; i < BLOCK; i++)
            agrees = agrees && found[i] == midge_tanh_series_q16(inputs[i], bits);
    }
    return agrees;
}

static uint32_t next_random(uint32_t *state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    return *state ^= *state << 5;
}

// Of any size, and often next to a power of two, where rounding meets ties and sums overflow.
static int32_t draw_value(uint32_t *state) {
    const uint32_t choice = next_random(state), shift = choice % 32;
    if (choice & 32)
        return (int32_t)next_random(state) >> shift;
    return (int32_t)(((choice & 64 ? 1u : UINT32_MAX) << shift) + (choice >> 8) % 3 - 1);
}

static midge_multiplier draw_multiplier(uint32_t *state) {
    if (next_random(state) % 64 == 0)
        return (midge_multiplier){0, 0};
    return (midge_multiplier){(draw_value(state) & INT32_MAX) | 1 << 30,
                              (int32_t)(next_random(state) % 40) - 31};
}

static int32_t first_lane(midge_lanes values) {
    int32_t first;
    MIDGE_LANES_STORE(int32_t, &first, 1, values);
    return first;
}

static bool rescalings_agree(int32_t value, midge_multiplier multiplier) {
    const int32_t expected = midge_rescale(value, multiplier);
    const midge_lanes values = lanes_of(value);
    return scalar_rescale(value, multiplier) == expected &&
           first_lane(lanes_rescale(values, multiplier)) == expected &&
           first_lane(lanes_rescale_each(values, lanes_of(multiplier.mantissa),
                                         lanes_of(multiplier.exponent))) == expected &&
           (multiplier.exponent > -2 ||
            scalar_shrink_wide(value, multiplier) == midge_rescale_wide(value, multiplier));
}

int main(void) {
    for (int32_t first = INT16_MIN; first < INT16_MAX; first += BLOCK) {
        if (!curves_agree(first)) {
            board_print("a curve differs\n");
            return 1;
        }
    }
    uint32_t state = 1;
    for (int32_t i = 0; i < RESCALINGS; i++) {
        const int32_t value = draw_value(&state);
        if (!rescalings_agree(value, draw_multiplier(&state))) {
            board_print("a rescaled value differs\n");
            return 1;
        }
    }
    return 0;
}
