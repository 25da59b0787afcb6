// Reference steps for softmax and its logarithm along the last axis.
//
// Operands: input, output. The output may be the input.

#ifndef MIDGE_STEPS_NN_SOFTMAX_H
#define MIDGE_STEPS_NN_SOFTMAX_H

#include "numeric/element.h"
#include "numeric/fixed_point.h"
#include "numeric/table_q16.h"
#include "steps/step.h"

// A score less the greatest of its row. If a mask has made them all -infinity, they count as equal.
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

// The output is in 256ths, counted from the lowest value of its type.
typedef struct midge_softmax_q8_params {
    int32_t rows;
    int32_t depth;
    midge_multiplier multiplier; // From a difference of inputs to an exponent in Q5.26.
    int32_t radius;              // Inputs further than this below the greatest count as nothing.
    midge_q8 input;
    midge_q8 output;
} midge_softmax_q8_params;

// exp(-beta * distance) in Q0.31, for an input that lies so far below the greatest.
int32_t midge_softmax_weight(const midge_softmax_q8_params *params, int32_t distance);

// `weights` has that for each distance up to 255, or is NULL. Outputs have 8 or 16 bits.
void midge_softmax_from_q8(midge_softmax_q8_params params, const int32_t *weights,
                           const uint8_t *input, int32_t output_bits, void *output);

extern const midge_step_kind midge_step_softmax_q8;
extern const midge_step_kind midge_step_softmax_q8_to_q16; // In 65536ths, whatever `output` says.
extern const midge_step_kind midge_step_log_softmax_q8;    // In 16ths.

// The output is in 32768ths.
typedef struct midge_softmax_q16_params {
    int32_t rows;
    int32_t depth;
    midge_multiplier multiplier; // From a difference of inputs to steps of the first table.
} midge_softmax_q16_params;

typedef struct midge_softmax_tables {
    midge_table_q16 exp;        // From -10 to 0.
    midge_table_q16 reciprocal; // From 1 to 2.
} midge_softmax_tables;

// Those tables are a third operand.
extern const midge_step_kind midge_step_softmax_q16;

#endif
