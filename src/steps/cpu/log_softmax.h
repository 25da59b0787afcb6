// The 8-bit LOG_SOFTMAX, with tables in place of its fixed-point arithmetic.

#ifndef MIDGE_STEPS_CPU_LOG_SOFTMAX_H
#define MIDGE_STEPS_CPU_LOG_SOFTMAX_H

#include "steps/nn/softmax.h"

// For each distance of an input below the greatest of its row.
typedef struct midge_log_softmax_table {
    uint32_t terms[UINT8_MAX + 1];    // What it adds to the row's sum.
    int32_t exponents[UINT8_MAX + 1]; // The logarithm of that, in Q5.26.
} midge_log_softmax_table;

void midge_tabulate_log_softmax(const midge_softmax_q8_params *params,
                                midge_log_softmax_table *table);

// Like midge_step_log_softmax_q8, with the table as a third operand.
extern const midge_step_kind midge_step_vector_log_softmax_q8;

#endif
