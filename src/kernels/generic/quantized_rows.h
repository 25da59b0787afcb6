// The initializer of midge_quantized_row_kernels, which each instruction set's quantized_rows.c
// uses.

#ifndef MIDGE_KERNELS_GENERIC_QUANTIZED_ROWS_H
#define MIDGE_KERNELS_GENERIC_QUANTIZED_ROWS_H

#include "kernels/generic/quantized_softmax.h"
#include "kernels/generic/rescale_q16.h"
#include "kernels/generic/row_sums.h"

#define QUANTIZED_ROW_KERNELS                                                                      \
    {                                                                                              \
        .sum_bytes = sum_bytes, .are_rows_within = are_rows_within, .rescale_q16 = rescale_q16,    \
        .greatest_byte = greatest_byte, .sum_terms = sum_terms, .share_q8 = share_q8,              \
        .softmax_columns_q8 = softmax_columns_q8, .exponentiate_q16 = exponentiate_q16,            \
        .share_q16 = share_q16,                                                                    \
    }

#endif
