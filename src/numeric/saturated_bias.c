#include "numeric/saturated_bias.h"

// The least sum from `low` to `high` that rescales to at least `output`, or else `high`.
static int64_t least_sum_for(int32_t output, midge_multiplier multiplier, int64_t low,
                             int64_t high) {
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (midge_rescale_sum(middle, multiplier) >= output)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

int32_t midge_replace_saturated_bias(int32_t *bias, midge_multiplier *multiplier) {
    if ((*bias > -INT32_MAX && *bias < INT32_MAX) || multiplier->exponent > -4)
        return 0;
    // Sums within this reach span under half a step of the output, so they give at most two values.
    const int32_t reach = (1 << (-multiplier->exponent - 2)) - 1;
    const int64_t least = (int64_t)*bias - reach, most = (int64_t)*bias + reach;
    const int32_t lower = midge_rescale_sum(least, *multiplier);
    const int32_t upper = midge_rescale_sum(most, *multiplier);

    // The new bias lies as far from the sum at which the output rises as the old one did.
    const midge_multiplier doubled = {multiplier->mantissa, multiplier->exponent + 1};
    const int64_t halved = least_sum_for(upper, doubled, INT32_MIN, INT32_MAX) + *bias -
                           least_sum_for(upper, *multiplier, least, most);
    if (halved - reach < INT32_MIN || halved + reach > INT32_MAX ||
        midge_rescale_sum(halved - reach, doubled) != lower ||
        midge_rescale_sum(halved + reach, doubled) != upper)
        return 0;
    *bias = (int32_t)halved;
    *multiplier = doubled;
    return reach;
}
