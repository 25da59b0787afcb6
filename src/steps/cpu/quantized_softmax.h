// Softmax of 8-bit and 16-bit rows, in vectors. The results are those of steps/nn/softmax.h, and
// the output may be the input.

#ifndef MIDGE_STEPS_CPU_QUANTIZED_SOFTMAX_H
#define MIDGE_STEPS_CPU_QUANTIZED_SOFTMAX_H

#include "kernels/kernels.h"
#include "steps/nn/softmax.h"

enum { MIDGE_DISTANCE_GROUP = 16 };

// What an 8-bit input weighs, by its distance below its row's maximum.
typedef struct midge_softmax_weights {
    midge_softmax_terms terms;
    int32_t weights[MIDGE_DISTANCES];
    // For each group of distances, the greatest weight in it or after it.
    int32_t ceilings[MIDGE_DISTANCES / MIDGE_DISTANCE_GROUP];
} midge_softmax_weights;

void midge_tabulate_softmax(const midge_softmax_q8_params *params, midge_softmax_weights *table);

typedef struct midge_quantized_softmax {
    union {
        midge_softmax_q8_params q8;
        midge_softmax_q16_params q16;
    } of;
    bool is_q16;
} midge_quantized_softmax;

// `tables` is a midge_softmax_weights for 8 bits, and a midge_softmax_tables for 16.
void midge_softmax_quantized_rows(const midge_kernels *kernels,
                                  const midge_quantized_softmax *softmax, const void *tables,
                                  const void *input, size_t rows, void *output);

// Its parameters are a midge_quantized_softmax. Operands: input, output, tables.
extern const midge_step_kind midge_step_quantized_softmax;

#endif
