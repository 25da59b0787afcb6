// Reference steps for softmax and its logarithm along the last axis.
//
// Operands: input, output. The output may be the input.

#ifndef MIDGE_STEPS_NN_SOFTMAX_H
#define MIDGE_STEPS_NN_SOFTMAX_H

#include "numeric/element.h"
#include "numeric/fixed_point.h"
#include "numeric/table_q16.h"
#include "steps/step.h"

// Returns score - greatest, where `greatest` is the row's maximum. If a mask has made the whole row
// -infinity, returns 0 rather than NaN.
static inline float midge_below_greatest(float score, float greatest) {
    return greatest == -INFINITY && score == greatest ? 0.0f : score - greatest;
}

// The softmax of `count` scores times `beta`. The output may be the input.
void midge_softmax_row(const float *input, int32_t count, float beta, float *output);

typedef struct midge_softmax_f32_params {
    int32_t rows;
    int32_t depth;
    float beta;
} midge_softmax_f32_params;

extern const midge_step_kind midge_step_softmax_f32;
extern const midge_step_kind midge_step_log_softmax_f32;

// The output has the scale 1/256, and its zero point is the lowest value of its type.
typedef struct midge_softmax_q8_params {
    int32_t rows;
    int32_t depth;
    // Converts a difference of inputs to the argument of exp, in Q5.26.
    midge_multiplier multiplier;
    int32_t radius; // Inputs more than this below the row's maximum get the weight 0.
    midge_q8 input;
    midge_q8 output;
} midge_softmax_q8_params;

// exp(-beta * distance) in Q0.31, for an input that is `distance` below the row's maximum.
int32_t midge_softmax_weight(const midge_softmax_q8_params *params, int32_t distance);

enum { MIDGE_SOFTMAX_SUM_BITS = 19 }; // The bits of fraction in a row's sum of weights.

// What a weight adds to its row's sum.
static inline uint32_t midge_softmax_term(int32_t weight) {
    return (uint32_t)midge_shift_right_rounding(weight, 31 - MIDGE_SOFTMAX_SUM_BITS);
}

// The multiplier that turns a row's weights into outputs of 8 or 16 bits, given their sum. Its
// exponent may be as low as -32.
static inline midge_multiplier midge_softmax_multiplier(uint64_t sum, int32_t output_bits) {
    // sum = 2^whole_bits * (1 + fraction).
    const int32_t whole_bits = midge_floor_log2(sum >> MIDGE_SOFTMAX_SUM_BITS);
    const int32_t top_bit = whole_bits + MIDGE_SOFTMAX_SUM_BITS;
    const int32_t fraction = (int32_t)(sum << (63 - top_bit) >> 32 & INT32_MAX);
    return (midge_multiplier){midge_reciprocal_of_one_plus_q31(fraction),
                              -MIDGE_MIN(31 - output_bits + whole_bits, 32)};
}

static inline int32_t midge_softmax_share(int32_t weight, midge_multiplier multiplier) {
    return midge_shift_right_rounding(midge_multiply_q31(multiplier.mantissa, weight),
                                      -multiplier.exponent);
}

// `weights` is NULL, or a table of midge_softmax_weight for the distances 0 to 255. `output_bits`
// is 8 or 16.
void midge_softmax_from_q8(midge_softmax_q8_params params, const int32_t *weights,
                           const uint8_t *input, int32_t output_bits, void *output);

extern const midge_step_kind midge_step_softmax_q8;
// The output's scale is 1/65536, and the `output` parameter is ignored.
extern const midge_step_kind midge_step_softmax_q8_to_q16;
extern const midge_step_kind midge_step_log_softmax_q8; // The output's scale is 1/16.

// The output's scale is 1/32768.
typedef struct midge_softmax_q16_params {
    int32_t rows;
    int32_t depth;
    midge_multiplier multiplier; // Converts a difference of inputs to the `exp` table's scale.
} midge_softmax_q16_params;

typedef struct midge_softmax_tables {
    midge_table_q16 exp;        // exp(x) for x from -10 to 0.
    midge_table_q16 reciprocal; // 1 / x for x from 1 to 2.
} midge_softmax_tables;

// 1 / sum is factor / 2^(15 + shift).
typedef struct midge_softmax_reciprocal {
    int16_t factor;
    int32_t shift;
} midge_softmax_reciprocal;

midge_softmax_reciprocal midge_softmax_reciprocal_q16(const midge_softmax_tables *tables,
                                                      uint64_t sum);

// Its third operand is a midge_softmax_tables.
extern const midge_step_kind midge_step_softmax_q16;

#endif
