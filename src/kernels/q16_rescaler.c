#include <math.h>

#include "kernels/quantized_rows.h"

typedef struct {
    int32_t factor;
    int32_t shift;
    int64_t offset;
    bool fits;
} q16_formula;

// midge_rescale_wide shifts a product right by at least 16 bits. Up to 32, scaling the factor up
// makes that a shift of exactly 32.
static q16_formula wide_formula(midge_q16_channel channel, double most_sum) {
    const int32_t bits = 15 - channel.multiplier.exponent, shift = MIDGE_MAX(bits - 32, 0);
    const int32_t factor = midge_wide_mantissa(channel.multiplier) << MIDGE_MAX(32 - bits, 0);
    if ((fabs((double)channel.bias) + most_sum) * factor >= 0x1p61)
        return (q16_formula){.fits = false};
    return (q16_formula){factor, shift, channel.bias * factor + ((int64_t)1 << (31 + shift)), true};
}

// The two roundings of midge_rescale become one addition, as in generic/wide_rescaler.h.
static q16_formula narrow_formula(midge_q16_channel channel) {
    const int32_t shift = -channel.multiplier.exponent - 1;
    return (q16_formula){channel.multiplier.mantissa, shift,
                         ((int64_t)1 << 30) + ((int64_t)1 << (31 + shift)), true};
}

void midge_set_q16_column(midge_q16_rescaler *rescalers, size_t column, midge_q16_channel channel,
                          bool is_wide, double most_sum) {
    midge_q16_rescaler *rescaler = &rescalers[column / MIDGE_MAX_LANES];
    const size_t lane = column % MIDGE_MAX_LANES;
    q16_formula formula = {.offset = (int64_t)1 << 31, .fits = !channel.multiplier.mantissa};
    if (channel.multiplier.mantissa && channel.multiplier.exponent < 0)
        formula = is_wide ? wide_formula(channel, most_sum) : narrow_formula(channel);
    rescaler->factors[lane] = formula.factor;
    rescaler->shifts[lane] = formula.shift;
    rescaler->low_offsets[lane] = (int32_t)(uint32_t)formula.offset;
    rescaler->high_offsets[lane] = (int32_t)(formula.offset >> 32);
    rescaler->biases[lane] = is_wide ? 0 : (int32_t)channel.bias;
    rescaler->channels[lane] = channel;
    rescaler->needs_scalars |= !formula.fits;
}
