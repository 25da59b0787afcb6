#include "numeric/activation_q16.h"

#include "numeric/fixed_point.h"

// By table ----------------------------------------------------------------------------------------

// These are TensorFlow Lite's values. They lie up to 1 above the curve,
// because the straight lines between them fall below it.
const uint16_t midge_logistic_points[MIDGE_LOGISTIC_POINTS] = {
    32768, 33451, 34133, 34813, 35493, 36169, 36843, 37513, 38180, 38841, 39498, 40149, 40794,
    41432, 42064, 42688, 43304, 43912, 44511, 45102, 45683, 46255, 46817, 47369, 47911, 48443,
    48964, 49475, 49975, 50464, 50942, 51409, 51865, 52311, 52745, 53169, 53581, 53983, 54374,
    54755, 55125, 55485, 55834, 56174, 56503, 56823, 57133, 57433, 57724, 58007, 58280, 58544,
    58800, 59048, 59288, 59519, 59743, 59959, 60168, 60370, 60565, 60753, 60935, 61110, 61279,
    61441, 61599, 61750, 61896, 62036, 62172, 62302, 62428, 62549, 62666, 62778, 62886, 62990,
    63090, 63186, 63279, 63368, 63454, 63536, 63615, 63691, 63765, 63835, 63903, 63968, 64030,
    64090, 64148, 64204, 64257, 64308, 64357, 64405, 64450, 64494, 64536, 64576, 64614, 64652,
    64687, 64721, 64754, 64786, 64816, 64845, 64873, 64900, 64926, 64950, 64974, 64997, 65019,
    65039, 65060, 65079, 65097, 65115, 65132, 65149, 65164, 65179, 65194, 65208, 65221, 65234,
    65246, 65258, 65269, 65280, 65291, 65301, 65310, 65319, 65328, 65337, 65345, 65352, 65360,
    65367, 65374, 65381, 65387, 65393, 65399, 65404, 65410, 65415, 65420, 65425, 65429, 65433,
    65438, 65442, 65445, 65449, 65453, 65456, 65459, 65462, 65465, 65468, 65471, 65474, 65476,
    65479, 65481, 65483, 65485, 65488, 65489, 65491, 65493, 65495, 65497, 65498, 65500, 65501,
    65503, 65504, 65505, 65507, 65508, 65509, 65510, 65511, 65512, 65513, 65514, 65515, 65516,
    65517, 65517, 65518, 65519, 65520, 65520, 65521, 65522, 65522, 65523, 65523, 65524, 65524,
    65525, 65525, 65526, 65526, 65526, 65527, 65527, 65528, 65528, 65528, 65529, 65529, 65529,
    65529, 65530, 65530, 65530, 65530, 65531, 65531, 65531, 65531, 65531, 65532, 65532, 65532,
    65532, 65532, 65532, 65533, 65533, 65533, 65533, 65533, 65533, 65533, 65533, 65534, 65534,
    65534, 65534, 65534, 65534, 65534, 65534, 65534, 65534, 65535};

// logistic(|x| / 2^bits / 24) - 1/2, with 16 + bits fraction bits. Past the table it is `limit`.
static int32_t rise_above_half(int32_t x, int32_t bits, int32_t limit) {
    const uint32_t magnitude = x < 0 ? -(uint32_t)x : (uint32_t)x;
    const uint32_t index = magnitude >> bits;
    if (index + 1 >= MIDGE_LOGISTIC_POINTS)
        return limit << bits;
    const int32_t left = midge_logistic_points[index];
    const int32_t offset = (int32_t)(magnitude - (index << bits));
    return ((left - (1 << 15)) << bits) + offset * (midge_logistic_points[index + 1] - left);
}

int16_t midge_logistic_q16(int32_t x) {
    const int32_t rise = rise_above_half(x, 9, INT16_MAX - 1);
    return (int16_t)((1 << 14) + midge_shift_right_rounding(x < 0 ? -rise : rise, 10));
}

// tanh(x) = 2 logistic(2 x) - 1.
int16_t midge_tanh_q16(int32_t x) {
    const int32_t rise = rise_above_half(x, 8, INT16_MAX);
    return (int16_t)midge_shift_right_rounding(x < 0 ? -rise : rise, 8);
}

// By series: the methods of fixed_point.c, at half the width -------------------------------------

static int32_t saturate_q15(int32_t value) {
    return midge_clamp(value, INT16_MIN, INT16_MAX);
}

// exp(x) for x in [-1/4, 0), both in Q0.15.
static int32_t exp_near_zero_q16(int32_t x) {
    const int32_t exp_of_minus_eighth = 28918;
    const int32_t third = 10923;

    const int32_t d = x + (1 << 12);
    const int32_t d2 = midge_multiply_q15(d, d);
    const int32_t cubic =
        midge_multiply_q15(d2, d) + midge_shift_right_rounding(midge_multiply_q15(d2, d2), 2);
    const int32_t tail = midge_shift_right_rounding(d2 + midge_multiply_q15(cubic, third), 1);
    return saturate_q15(exp_of_minus_eighth + midge_multiply_q15(exp_of_minus_eighth, d + tail));
}

// exp(-|x|) in Q0.15, for x other than 0.
static int32_t decay(int32_t x, int32_t integer_bits) {
    // exp(-2^bit / 4) in Q0.15. The next factor would round to 0.
    static const int16_t factors[] = {25520, 19875, 12055, 4435, 600, 11};
    const int32_t quarter = 1 << (13 - integer_bits);
    const int32_t exponent = x < 0 ? x : -x;
    const int32_t fraction = (exponent & (quarter - 1)) - quarter;
    const int32_t quarters = (fraction - exponent) / quarter;
    if (quarters >> MIDGE_COUNT(factors))
        return 0;

    int32_t result = exp_near_zero_q16(fraction * (1 << integer_bits));
    for (size_t bit = 0; bit < MIDGE_COUNT(factors); bit++) {
        if (quarters >> bit & 1)
            result = midge_multiply_q15(result, factors[bit]);
    }
    return result;
}

// 2 / (1 + x) in Q2.13, for x >= 0 in Q0.15.
static int32_t twice_reciprocal_of_one_plus(int32_t x) {
    const int32_t d = x / 2 + (1 << 14);
    int32_t estimate = 23130 + midge_multiply_q15(d, -15420);
    for (int round = 0; round < 3; round++)
        estimate += 4 * midge_multiply_q15(estimate, (1 << 13) - midge_multiply_q15(d, estimate));
    return estimate;
}

int16_t midge_logistic_series_q16(int16_t x) {
    if (x == 0)
        return 1 << 14;
    const int32_t upper = saturate_q15(2 * twice_reciprocal_of_one_plus(decay(x, 3)));
    return (int16_t)(x > 0 ? upper : INT16_MAX - upper);
}

int16_t midge_tanh_series_q16(int16_t x, int32_t integer_bits) {
    if (x == 0)
        return 0;
    const int32_t plus_one = twice_reciprocal_of_one_plus(decay(x, integer_bits + 1));
    const int32_t magnitude = saturate_q15(4 * (plus_one - (1 << 13)));
    return (int16_t)(x > 0 ? magnitude : -magnitude);
}
