// The kernels for pooling, resizing and copying, and for work on rows. Strides are in bytes.

#ifndef MIDGE_KERNELS_ARRAYS_H
#define MIDGE_KERNELS_ARRAYS_H

#include "numeric/element.h"
#include "numeric/fixed_point.h"
#include "numeric/matrix.h"
#include "numeric/rows.h"
#include "numeric/sample.h"

// Pooling -----------------------------------------------------------------------------------------

typedef enum midge_pool_function {
    MIDGE_POOL_SUM_F32, // Divided by `divisor`.
    MIDGE_POOL_MAX_F32,
    MIDGE_POOL_SUM_Q8,     // Rescaled by `multiplier`.
    MIDGE_POOL_AVERAGE_Q8, // This and SUM_Q8 take at most MIDGE_MAX_POOL_TAPS taps.
    MIDGE_POOL_MAX_Q8,
    MIDGE_POOL_FUNCTIONS,
} midge_pool_function;

enum { MIDGE_MAX_POOL_TAPS = 1 << 15 };

// output[pixel][channel] is the sum, average or maximum over a window of `rows` by `columns` input
// pixels, called taps. The window has at least one tap.
typedef struct midge_pool {
    const uint8_t *input;
    size_t pixels;
    size_t pixel_stride;
    size_t rows;
    size_t row_stride;
    size_t columns;
    size_t column_stride;
    size_t channels;
    uint8_t *output;
    float divisor;
    midge_range range;
    midge_multiplier multiplier;
    midge_q8 input_format;
    midge_q8 output_format;
} midge_pool;

// Resizing ----------------------------------------------------------------------------------------

typedef enum midge_blend_function {
    MIDGE_BLEND_NEAREST,
    MIDGE_BLEND_F32,
    MIDGE_BLEND_U8,
    MIDGE_BLEND_I8,
    MIDGE_BLEND_FUNCTIONS,
} midge_blend_function;

// A resize of consecutive output pixels in one row. `x` has a sample for each pixel.
typedef struct midge_blend {
    const uint8_t *image;
    size_t row_bytes;
    size_t pixel_bytes;
    midge_sample y;
    const midge_sample *x;
    size_t pixels;
    uint8_t *output;
} midge_blend;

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

// Moves -------------------------------------------------------------------------------------------

typedef struct midge_move {
    const uint8_t *from;
    ptrdiff_t from_stride;
    uint8_t *to;
    ptrdiff_t to_stride;
    size_t rows; // The number of rows in the source.
    size_t row_bytes;
} midge_move;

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
    void (*pools[MIDGE_POOL_FUNCTIONS])(const midge_pool *job);
    void (*blends[MIDGE_BLEND_FUNCTIONS])(const midge_blend *job);
    midge_cast_kernel *casts[MIDGE_CAST_FUNCTIONS];

    void (*sum_rows)(const float *input, size_t rows, size_t length, float divisor, float *sums);
    // `beta` is positive. The output may be the input.
    void (*softmax)(const float *input, size_t length, float beta, float *output);
    // Softmax in two steps. exponentiate_row computes the numerators and returns the divisor.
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

    void (*copy_rows)(const midge_move *job);
    void (*transpose_words)(const midge_move *job);
    void (*transpose_bytes)(const midge_move *job);
    // Fills row i with copies of the element at from + i * from_stride. It has 1 or 4 bytes.
    void (*fill_rows)(const midge_move *job, size_t element_bytes);
} midge_array_kernels;

#endif
