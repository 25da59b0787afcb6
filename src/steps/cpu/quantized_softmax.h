// Softmax of 8-bit and 16-bit rows, in vectors. The results are those of steps/nn/softmax.h, and
// the output may be the input.

#ifndef MIDGE_STEPS_CPU_QUANTIZED_SOFTMAX_H
#define MIDGE_STEPS_CPU_QUANTIZED_SOFTMAX_H

#include "kernels/kernels.h"
#include "steps/nn/softmax.h"

enum { MIDGE_DISTANCES = UINT8_MAX + 1, MIDGE_DISTANCE_GROUP = 16 };

// What an 8-bit input weighs, by its distance below its row's maximum.
typedef struct midge_softmax_weights {
    int32_t weights[MIDGE_DISTANCES];
    uint64_t terms[MIDGE_DISTANCES]; // midge_softmax_term of each, from the last to the first.
    // For each group of distances, the greatest weight in it or after it.
    int32_t ceilings[MIDGE_DISTANCES / MIDGE_DISTANCE_GROUP];
} midge_softmax_weights;

void midge_tabulate_softmax(const midge_softmax_q8_params *params, midge_softmax_weights *table);

void midge_softmax_rows_q8(const midge_kernels *kernels, midge_softmax_q8_params params,
                           const midge_softmax_weights *table, const uint8_t *input,
                           uint8_t *output);

void midge_softmax_rows_q16(const midge_kernels *kernels, midge_softmax_q16_params params,
                            const midge_softmax_tables *tables, const int16_t *input,
                            int16_t *output);

#endif
