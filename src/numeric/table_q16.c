#include "numeric/table_q16.h"

#include <math.h>

#include "numeric/round.h"

// Imitates float32 arithmetic if the curve asks for it. Doing one operation on floats in double,
// and then rounding to float, gives the same result as doing it in float.
static double fit(const midge_curve_q16 *curve, double value) {
    return curve->in_float32 ? (double)(float)value : value;
}

// The curve's height in steps of the output. It is finite, so that differences of heights are too.
static double height_at(const midge_curve_q16 *curve, double x) {
    const double span = fit(curve, fit(curve, curve->output_scale * INT16_MAX) -
                                       fit(curve, curve->output_scale * INT16_MIN));
    x = isnan(x) ? 0.0 : x;
    const double y =
        fit(curve, curve->up_to_zero && x <= 0.0 ? *curve->up_to_zero : curve->function(x));
    return fmin(fmax(fit(curve, y * fit(curve, 65536.0 / span)), -0x1p100), 0x1p100);
}

static int16_t saturate_q16(double whole) {
    return (int16_t)fmin(fmax(whole, INT16_MIN), INT16_MAX);
}

void midge_table_q16_fill(midge_table_q16 *table, const midge_curve_q16 *curve) {
    const double first = fit(curve, curve->input_scale * (INT16_MIN - curve->input_zero_point));
    const double last = fit(curve, curve->input_scale * (INT16_MAX - curve->input_zero_point));
    const double width = fit(curve, last - first) / (double)MIDGE_TABLE_Q16_SEGMENTS;

    // Each point is shifted so as to halve the interpolation error at the middle of the segment
    // that starts there.
    for (int32_t i = 0; i < MIDGE_TABLE_Q16_SEGMENTS; i++) {
        const double x = fit(curve, first + fit(curve, i * width));
        const double left = midge_round(height_at(curve, x));
        const double middle = midge_round(height_at(curve, fit(curve, x + width / 2)));
        const double right = height_at(curve, fit(curve, first + fit(curve, (i + 1) * width)));
        const double error = fit(curve, midge_round(fit(curve, left + right) / 2) - middle);
        table->points[i] = saturate_q16(left - midge_round(error / 2));
    }
    table->points[MIDGE_TABLE_Q16_SEGMENTS] = saturate_q16(midge_round(height_at(curve, last)));
}
