// The reference step for rotary embedding, whose formula is in numeric/rows.h.
//
// Operands: input, cosines, sines, output. The output may be the input.

#ifndef MIDGE_STEPS_NN_ROTARY_H
#define MIDGE_STEPS_NN_ROTARY_H

#include "numeric/rows.h"
#include "steps/loop.h"
#include "steps/step.h"

typedef struct midge_rotary_params {
    int32_t rows;
    int32_t half;
    int32_t table_second_half;
    midge_loop loop; // Over the input's rows, with the tables' strides in elements.
} midge_rotary_params;

enum { MIDGE_ROTARY_OPERANDS = 4 };

extern const midge_step_kind midge_step_rotary;

// Calls `rotate` to compute `count` rows of a call, starting at row `first`.
void midge_rotate_rows(const midge_call *call, size_t first, size_t count,
                       void (*rotate)(const midge_rotary_rows *job));

#endif
