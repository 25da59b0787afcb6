// The kernels that combine or compare the elements along an axis. Strides are in bytes.

#ifndef MIDGE_KERNELS_REDUCTIONS_H
#define MIDGE_KERNELS_REDUCTIONS_H

#include "kernels/fourier.h"
#include "kernels/pools.h"
#include "numeric/fixed_point.h"

// Reducing ----------------------------------------------------------------------------------------

// A function, and the type of its inputs. Totals are float32 for floats, int64 from
// MIDGE_SUM_I32_WIDE on, and otherwise int32. Integers wrap around, and a NaN makes a maximum NaN.
typedef enum midge_reducer {
    MIDGE_SUM_F32,
    // It takes the terms in order. In another, part of a product could overflow or underflow.
    MIDGE_PRODUCT_F32,
    MIDGE_MAX_F32,
    MIDGE_SUM_I32,
    MIDGE_PRODUCT_I32,
    MIDGE_MAX_I32,
    MIDGE_SUM_I16,
    MIDGE_MAX_I16,
    MIDGE_SUM_U8,
    MIDGE_MAX_U8,
    MIDGE_SUM_I32_WIDE,
    MIDGE_SUM_I64,
    MIDGE_PRODUCT_I64,
    MIDGE_MAX_I64,
    MIDGE_REDUCERS,
} midge_reducer;

static inline size_t midge_reducer_input_bytes(midge_reducer reducer) {
    static const uint8_t sizes[MIDGE_REDUCERS] = {4, 4, 4, 4, 4, 4, 2, 2, 1, 1, 4, 8, 8, 8};
    return sizes[reducer];
}

// The total of no inputs, as bits.
static inline int64_t midge_reducer_identity(midge_reducer reducer) {
    static const int64_t identities[MIDGE_REDUCERS] = {
        [MIDGE_PRODUCT_F32] = 0x3F800000, // 1.
        [MIDGE_MAX_F32] = -0x800000,      // -Infinity.
        [MIDGE_PRODUCT_I32] = 1,          [MIDGE_MAX_I32] = INT32_MIN, [MIDGE_MAX_I16] = INT16_MIN,
        [MIDGE_PRODUCT_I64] = 1,          [MIDGE_MAX_I64] = INT64_MIN,
    };
    return identities[reducer];
}

typedef struct midge_strided {
    size_t count; // At least 1.
    size_t stride;
} midge_strided;

// Combines input[item][group][term][column] into totals[item][column], for every group and term.
// The columns are contiguous. If the terms are contiguous, there is only one column.
typedef struct midge_reduce_job {
    const uint8_t *input;
    const uint8_t *end; // A kernel may read anything from `input` up to here.
    midge_strided items;
    midge_strided groups;
    midge_strided terms;
    size_t columns;
    // The maxima and MIDGE_SUM_U8 first XOR each element with this. That can make int8 unsigned, or
    // reverse the order of the values to find a minimum. For a signed integer it is 0 or -1.
    int32_t flip;
    void *totals;
} midge_reduce_job;

// Searching ---------------------------------------------------------------------------------------

// The *key* of an element is an int32 that has the element's order, after the `flip`. The key of
// NaN is INT32_MIN, and both zeros have the same key. A search names the type of its elements by
// MIDGE_MAX_F32, MIDGE_MAX_I32, MIDGE_MAX_I16 or MIDGE_MAX_U8.

// Scaling rows ------------------------------------------------------------------------------------

// The output may be the input.
typedef struct midge_float_rows {
    const float *input;
    float *output;
    size_t rows;
    size_t depth; // At least 1.
} midge_float_rows;

// x / (bias + alpha * sum)^beta, where `sum` adds the squares within `radius` places of x. `bias`
// and `beta` are positive, and `alpha` is not negative.
typedef struct midge_local_response {
    size_t radius;
    float bias;
    float alpha;
    float beta;
} midge_local_response;

enum { MIDGE_LONGEST_LOCAL_ROW = 4096 }; // Counting `radius` more places at each end.

typedef struct midge_reduction_kernels {
    void (*reducers[MIDGE_REDUCERS])(const midge_reduce_job *job);
    // output[i] is (sums[i] + offset) * multiplier.
    void (*rescale_sums)(const int32_t *sums, size_t count, int32_t offset,
                         midge_multiplier multiplier, midge_q8 format, uint8_t *output);

    // Sets each total to the number of the first term with the greatest key. There is one group.
    void (*find_greatest)(midge_reducer type, const midge_reduce_job *job);
    void (*make_keys)(midge_reducer type, const uint8_t *input, size_t count, int32_t flip,
                      int32_t *keys);
    // Lists the positions of the keys that are at least `least`, in order, and returns how many it
    // has listed. Once it has listed `wanted`, it may leave out keys that equal `least`.
    size_t (*select_keys)(const int32_t *keys, size_t count, int32_t least, size_t wanted,
                          uint32_t *positions);
    // For each key, counts the keys that are greater.
    void (*count_greater)(const int32_t *keys, size_t count, uint32_t *counts);

    void (*pools[MIDGE_POOL_FUNCTIONS])(const midge_pool *job);

    // `beta` is positive. A row that is all -infinity counts as uniform.
    void (*softmax)(const midge_float_rows *job, float beta);
    void (*log_softmax)(const midge_float_rows *job, float beta);
    // Divides each row by its Euclidean norm, or by `least_norm` if that is greater.
    void (*normalize_l2)(const midge_float_rows *job, float least_norm);
    void (*normalize_locally)(const midge_float_rows *job, const midge_local_response *response);

    void (*transform_columns)(const midge_fourier_columns *job);
} midge_reduction_kernels;

#endif
