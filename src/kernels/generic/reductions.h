// The initializer of midge_reduction_kernels, which each instruction set's reductions.c uses.

#ifndef MIDGE_KERNELS_GENERIC_REDUCTIONS_H
#define MIDGE_KERNELS_GENERIC_REDUCTIONS_H

#include "kernels/generic/fourier.h"
#include "kernels/generic/pools.h"
#include "kernels/generic/reducers.h"
#include "kernels/generic/scaled_rows.h"
#include "kernels/generic/searches.h"

#define REDUCTION_KERNELS                                                                          \
    {                                                                                              \
        .reducers = {reduce_sum_f32,     reduce_product_f32, reduce_max_f32,      reduce_sum_i32,  \
                     reduce_product_i32, reduce_max_i32,     reduce_sum_i16,      reduce_max_i16,  \
                     reduce_sum_u8,      reduce_max_u8,      reduce_sum_i32_wide, reduce_sum_i64,  \
                     reduce_product_i64, reduce_max_i64},                                          \
        .rescale_sums = rescale_sums, .find_greatest = find_greatest, .make_keys = make_keys,      \
        .select_keys = select_keys, .count_greater = count_greater,                                \
        .pools = {pool_average_f32, pool_l2_f32,     pool_max_f32, pool_average_q16,               \
                  pool_max_q16,     pool_average_q8, pool_max_q8},                                 \
        .softmax = softmax_rows, .log_softmax = log_softmax_rows, .normalize_l2 = normalize_l2,    \
        .normalize_locally = normalize_locally, .transform_columns = transform_columns,            \
    }

#endif
