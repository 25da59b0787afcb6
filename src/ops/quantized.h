// Checks the quantisation in the file, and converts it to the formats that steps use.

#ifndef MIDGE_OPS_QUANTIZED_H
#define MIDGE_OPS_QUANTIZED_H

#include "graph/requantize.h"
#include "ops/op.h"

// Checks that a tensor has one scale, which is positive and finite, and a zero point in range.
midge_status midge_expect_quantized(midge_node *node, const midge_tensor *tensor);

// Applies midge_expect_quantized to the first input and the output, skipping any that is float32.
midge_status midge_expect_quantized_io(midge_node *node);

// Checks a tensor that may have a scale for each channel. `allow_zero_scale` exists because
// converters give dead channels the scale 0.
midge_status midge_expect_channels_quantized(midge_node *node, const midge_tensor *tensor,
                                             bool allow_zero_scale);

// Checks that the zero point of each channel is 0.
midge_status midge_expect_no_zero_points(midge_node *node, const midge_tensor *tensor);

// Checks a blockwise matrix, and gives the number of blocks in each row.
midge_status midge_expect_blocks(midge_node *node, const midge_tensor *matrix,
                                 const midge_blockwise *found, int32_t *blocks);

// Checks that midge_quantized_alike holds.
midge_status midge_expect_same_quantization(midge_node *node, const midge_tensor *tensor,
                                            const midge_tensor *other);

// Checks that the bias's scale is the input's scale times the weights', since the bias is added to
// the accumulators without rescaling. Files round that scale, so it may be off by 2%, or by an
// amount that changes no result by more than `step`. An omitted bias passes, as does one without a
// scale.
midge_status midge_expect_bias_scales(midge_node *node, const midge_tensor *bias, float input_scale,
                                      const midge_tensor *weights, float step);

// Checks that each quantised tensor of the node has this scale and the zero point 0. A node that
// does arithmetic directly on the stored integers would otherwise give the wrong real value.
midge_status midge_expect_scale_throughout(midge_node *node, float scale);

midge_status midge_expect_zero_point_in_range(midge_node *node, const midge_tensor *tensor,
                                              int32_t zero_point);

// The format of int8 or uint8 with this zero point, clamped only to the type's range.
midge_q8 midge_q8_format(midge_type type, int32_t zero_point);

static inline midge_q8 midge_q8_of(const midge_tensor *tensor) {
    return midge_q8_format(tensor->type, tensor->zero_point);
}

// The tensor's format, clamped to an activation's `range`. The scale is used only for finite
// bounds.
midge_q8 midge_q8_within(const midge_tensor *tensor, midge_range range);

midge_q16 midge_q16_within(const midge_tensor *tensor, midge_range range);

static inline midge_q16 midge_q16_of(const midge_tensor *tensor) {
    return (midge_q16){(int16_t)tensor->zero_point, INT16_MIN, INT16_MAX};
}

// Checks a tensor as midge_expect_quantized does, and that its zero point is 0.
midge_status midge_expect_symmetric(midge_node *node, const midge_tensor *tensor);

// Checks that the output has this zero point, and the scale 1 / `steps` to a part in a thousand.
midge_status midge_expect_fixed_output(midge_node *node, int32_t steps, int32_t zero_point);

// Whether log2(scale) is within 0.001 of a whole number, which is then *exponent.
bool midge_is_power_of_two(float scale, int *exponent);

enum { MIDGE_LOOKUP_BYTES = 256 };

#endif
