// The element-wise kernels, which are called *maps*. maps.def lists them.

#ifndef MIDGE_KERNELS_MAPS_H
#define MIDGE_KERNELS_MAPS_H

#include "numeric/add_q8.h"

typedef enum midge_map_function {
    MIDGE_MAP_NONE,
#define MIDGE_MAP(NAME, name) MIDGE_MAP_##NAME,
#include "kernels/maps.def"
#undef MIDGE_MAP
    MIDGE_MAP_FUNCTIONS,
} midge_map_function;

// A fast path for 8-bit ADD and SUB, which rounds once instead of six times. It computes (a *
// a_factor + b * b_factor + bias) >> shift, where a and b are the bytes after their `flip`. The
// result is exact unless the bits shifted out are less than `error_margin`.
typedef struct midge_quick_sum {
    int32_t a_factor;
    int32_t b_factor;
    int32_t bias;
    int32_t shift;
    int32_t error_margin;
} midge_quick_sum;

// `sign` is 1 for a + b and -1 for a - b.
midge_quick_sum midge_quick_sum_of(const midge_binary_q8 *numbers, int32_t sign);

// The bounds are those of a value without its zero point.
typedef struct midge_integer_format {
    int32_t zero_point;
    int32_t min;
    int32_t max;
} midge_integer_format;

// The RESCALED maps and PIECEWISE_LINEAR take multipliers with exponents up to this. With an
// exponent of 0 or more, a result that is beyond 2^18 may be inexact, but stays beyond it.
enum { MIDGE_MAX_MAP_EXPONENT = 10 };

typedef union midge_map_numbers {
    midge_range range;
    float slope;
    struct {
        midge_range range;
        float step;
    } levels;
    struct {
        midge_binary_q8 exact;
        midge_quick_sum quick;
    } q8;
    // The multipliers are used as in steps/elementwise/binary.h. A sum or difference first shifts
    // its inputs left by `shift`.
    struct {
        midge_multiplier a;
        midge_multiplier b;
        midge_multiplier output;
        int32_t shift;
    } rescaling;
    struct {
        int32_t sign;
        midge_multiplier magnitude;
    } slopes[2]; // [0] is for values >= 0, and [1] for values < 0.
    // The argument of the function in numeric/activation_q16.h is element * multiplier / 2^shift.
    struct {
        int32_t multiplier; // At most INT16_MAX.
        int32_t shift;
    } sigmoid;
    struct {
        float scale;
        midge_q8 format;
    } conversion;
    struct {
        float scale;
        int32_t zero_point;
    } scaling;
    struct {
        float input;
        float output;
    } scales;
    midge_integer_format integers;
    int32_t most_shift;
    uint8_t inverts;
    uint8_t element_bytes;
} midge_map_numbers;

enum { MIDGE_MAP_INPUTS = 3 };

typedef struct midge_map_input {
    const uint8_t *start;
    size_t row_stride; // In bytes. It may be 0.
    bool is_single;    // Each row has one element, which serves all columns.
} midge_map_input;

// The output's rows follow each other without gaps. The output may be the same array as an input
// whose rows do too, if their elements have the same size.
typedef struct midge_map_job {
    midge_map_input inputs[MIDGE_MAP_INPUTS]; // Called a, b and c.
    uint8_t *output;
    size_t rows;
    size_t columns;
    const midge_map_numbers *numbers;
} midge_map_job;

typedef void midge_map_kernel(const midge_map_job *job);

typedef struct midge_map_kernels {
    midge_map_kernel *functions[MIDGE_MAP_FUNCTIONS];
} midge_map_kernels;

// Runs a map on arrays of `count` elements each. `b` is NULL for a map of one input.
static inline void midge_apply_map(const midge_map_kernels *kernels, midge_map_function function,
                                   const void *a, const void *b, void *output, size_t count,
                                   const midge_map_numbers *numbers) {
    kernels->functions[function](&(midge_map_job){{{a}, {b}}, output, 1, count, numbers});
}

#endif
