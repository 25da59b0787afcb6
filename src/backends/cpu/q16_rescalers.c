#include "backends/cpu/q16_rescalers.h"

#include <math.h>
#include <string.h>

#include "ops/nn/weighted.h"

// The recipe's variant is the number of bits that a sum may need.
static midge_status fill(midge_node *node, const midge_recipe *recipe, void *constant) {
    const midge_weighted *weighted = midge_weighted_of(node);
    const midge_weighted_scales scales = midge_weighted_scales_of(node);
    const void *biases;
    MIDGE_TRY(midge_read_bias(node, &biases));
    memset(constant, 0, recipe->bytes);
    const size_t columns = recipe->bytes / sizeof(midge_q16_rescaler) * MIDGE_MAX_LANES;
    const double most_sum = ldexp(1.0, (int)recipe->variant);
    for (size_t column = 0; column < columns; column++) {
        const size_t channel = column % (size_t)weighted->channels;
        const int64_t bias = weighted->is_wide
                                 ? midge_add_bias(0, ((const int64_t *)biases)[channel])
                                 : ((const int32_t *)biases)[channel];
        midge_set_q16_column(
            constant, column,
            (midge_q16_channel){bias, midge_weighted_multiplier(&scales, (int32_t)channel)},
            weighted->is_wide, most_sum);
    }
    return MIDGE_OK;
}

midge_operand midge_q16_rescalers(midge_node *node, size_t columns, uint32_t depth) {
    const int32_t term_bits = midge_weighted_of(node)->types.weights == MIDGE_INT16 ? 30 : 23;
    const int32_t sum_bits = term_bits + midge_floor_log2(depth) + 1;
    const uint64_t bytes =
        (uint64_t)midge_divide_up(columns, MIDGE_MAX_LANES) * sizeof(midge_q16_rescaler);
    return midge_derive(node, &(midge_recipe){fill, .variant = (uint64_t)sum_bits,
                                              .bytes = midge_saturate_size(bytes)});
}
