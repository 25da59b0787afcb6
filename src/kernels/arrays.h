// The kernels for casting and for work on rows.

#ifndef MIDGE_KERNELS_ARRAYS_H
#define MIDGE_KERNELS_ARRAYS_H

#include "numeric/element.h"
#include "numeric/fixed_point.h"
#include "numeric/matrix.h"
#include "numeric/rows.h"

// Hybrid inputs -----------------------------------------------------------------------------------

// A job that applies midge_quantize_row to each of several consecutive rows.
typedef struct midge_row_quantization {
    const float *input;
    size_t rows;
    size_t length;
    bool is_asymmetric;
    bool is_unsigned; // Adds 128 to the bytes and to the zero points.
    uint8_t *output;
    midge_row_format *formats;
} midge_row_quantization;

// A float becomes a byte by multiplying by `factor`, adding the zero point, and rounding last.
typedef struct midge_row_scaling {
    float factor;
    midge_q8 format;
} midge_row_scaling;

// Stores `format` for row `row`, and returns how to quantise the row.
static inline midge_row_scaling midge_set_row_format(const midge_row_quantization *job, size_t row,
                                                     midge_row_format format, float factor) {
    const uint8_t zero_point = (uint8_t)(format.zero_point - INT8_MIN);
    job->formats[row] =
        (midge_row_format){format.scale, job->is_unsigned ? zero_point : format.zero_point};
    const midge_q8 bytes = {job->is_unsigned ? 0 : 0x80, zero_point, !job->is_asymmetric,
                            UINT8_MAX};
    return (midge_row_scaling){factor, bytes};
}

// Products with a matrix that is not packed -------------------------------------------------------

// The strides count floats, and at least one of the two is 1.
typedef struct midge_float_matrix {
    const float *start;
    size_t rows;
    size_t columns;
    size_t row_stride;
    size_t column_stride;
} midge_float_matrix;

// output = left * right. The strides count floats.
typedef struct midge_unpacked_product {
    const float *left;
    size_t left_stride;
    size_t rows; // Of `left` and the output. For more than a few rows, packed gemm is faster.
    midge_float_matrix right;
    float *output;
    size_t output_stride;
} midge_unpacked_product;

// Casts -------------------------------------------------------------------------------------------

typedef enum midge_cast_function {
    MIDGE_CAST_FROM_FLOAT16,
    MIDGE_CAST_TO_FLOAT16,
    MIDGE_CAST_FROM_BFLOAT16,
    MIDGE_CAST_TO_BFLOAT16,
    MIDGE_CAST_FUNCTIONS,
} midge_cast_function;

// Converts to or from float32. Results match numeric/float16.h, except that a NaN's bits may
// differ.
typedef void midge_cast_kernel(const uint8_t *input, uint8_t *output, size_t count);

typedef struct midge_array_kernels {
    midge_cast_kernel *casts[MIDGE_CAST_FUNCTIONS];

    // Softmax in two steps. exponentiate_row computes the numerators and returns the divisor.
    // `beta` is positive, and the output may be the input.
    float (*exponentiate_row)(const float *input, size_t length, float beta, float *output);
    void (*scale_row)(const float *input, size_t length, float factor, float *output);
    // Sets row[i] to `fill` wherever the boolean mask[i] equals `fills_where`.
    void (*fill_masked)(float *row, size_t length, const uint8_t *mask, bool fills_where,
                        float fill);
    // The minimum and maximum, widened to include 0. Both are NaN if any value is not finite.
    midge_range (*find_range)(const float *values, size_t count);
    void (*quantize_row)(const float *input, size_t length, midge_row_scaling scaling,
                         uint8_t *output);
    void (*quantize_rows)(const midge_row_quantization *job);
    void (*normalize)(const midge_norm_rows *job);
    void (*rotate)(const midge_rotary_rows *job);

    // Both add matrix * vector to `sums`, for weights that are not packed.
    void (*add_product_f32)(midge_matrix matrix, const float *vector, float *sums);
    void (*add_product_hybrid)(midge_matrix matrix, float scale, const int8_t *vector,
                               midge_row_format format, float *sums);

    void (*multiply_unpacked)(const midge_unpacked_product *job);
} midge_array_kernels;

#endif
