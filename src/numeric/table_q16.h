// A function from int16 to int16, as a table of evenly spaced points joined by straight lines.

#ifndef MIDGE_NUMERIC_TABLE_Q16_H
#define MIDGE_NUMERIC_TABLE_Q16_H

#include "base/common.h"

enum { MIDGE_TABLE_Q16_SEGMENTS = 512 };

typedef struct midge_table_q16 {
    int16_t points[MIDGE_TABLE_Q16_SEGMENTS + 1];
} midge_table_q16;

// What to tabulate. The output's zero point is 0.
typedef struct midge_curve_q16 {
    double (*function)(double x); // It may use only portable_math.h and arithmetic.
    double input_scale;
    int32_t input_zero_point;
    double output_scale;
    bool in_float32; // Whether each operation rounds to float32, which can move a point by 1.
    const double *up_to_zero; // If not NULL, the value for x <= 0, where `function` is undefined.
} midge_curve_q16;

void midge_table_q16_fill(midge_table_q16 *table, const midge_curve_q16 *curve);

static inline int16_t midge_table_q16_at(const midge_table_q16 *table, int16_t x) {
    const int16_t *left = &table->points[MIDGE_TABLE_Q16_SEGMENTS / 2 + (x >> 7)];
    const int32_t rise = left[1] - left[0];
    return (int16_t)(left[0] + ((rise * (x & 127) + 64) >> 7));
}

enum { MIDGE_STEEP_STEPS = 128 };

// An interpolated int16 table, with direct entries near `bound`. LOG and RSQRT need those: they
// have no finite value up to zero, and just above zero they are too steep for linear interpolation.
typedef struct midge_bounded_table {
    midge_table_q16 table;
    int16_t bound;
    // near[i] is the result for bound + i, and near[0] for any lower input too.
    int16_t near[1 + MIDGE_STEEP_STEPS];
} midge_bounded_table;

static inline int16_t midge_bounded_table_at(const midge_bounded_table *curve, int16_t x) {
    const int32_t steps = MIDGE_MAX(x - curve->bound, 0);
    return (int16_t)(steps <= MIDGE_STEEP_STEPS ? curve->near[steps]
                                                : midge_table_q16_at(&curve->table, x));
}

#endif
