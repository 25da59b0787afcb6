#include "compare/difference.h"

#include <math.h>
#include <string.h>

#include "base/shape.h"
#include "tensor.h"

static double step_of(const midge_tensor *tensor) {
    return tensor_is_quantized(tensor) ? (double)tensor->scale : 0;
}

// A complex number counts as its two parts.
static midge_tensor as_reals(const midge_tensor *tensor, size_t *count) {
    midge_tensor view = *tensor;
    if (midge_type_in(view.type, MIDGE_SET_COMPLEX))
        view.type = view.type == MIDGE_COMPLEX64 ? MIDGE_FLOAT32 : MIDGE_FLOAT64;
    *count = (size_t)midge_shape_count(&view.shape) * (view.type == tensor->type ? 1 : 2);
    return view;
}

static void measure_block(const double *xs, const double *ys, size_t count, difference *result) {
    difference sums = *result;
    for (size_t i = 0; i < count; i++) {
        double x = xs[i], y = ys[i], gap = fabs(x - y);
        if (!isfinite(gap)) {
            gap = x == y || (isnan(x) && isnan(y)) ? 0 : (double)INFINITY;
            x = isfinite(x) ? x : 0;
            y = isfinite(y) ? y : 0;
        }
        sums.count += gap > 0;
        sums.largest = MIDGE_MAX(sums.largest, gap);
        sums.squared_error += gap * gap;
        sums.squared_norms[0] += x * x;
        sums.squared_norms[1] += y * y;
    }
    *result = sums;
}

static void measure_reals(const midge_tensor *a, const midge_tensor *b, size_t total,
                          difference *whole) {
    for (size_t first = 0; first < total; first += TENSOR_BLOCK) {
        double xs[TENSOR_BLOCK], ys[TENSOR_BLOCK];
        const size_t count = MIDGE_MIN(total - first, TENSOR_BLOCK);
        tensor_reals(a, first, count, xs);
        tensor_reals(b, first, count, ys);
        measure_block(xs, ys, count, whole);
    }
    const double step = fmax(step_of(a), step_of(b));
    whole->steps = step > 0 ? whole->largest / step : 0;
}

void difference_accumulate(const midge_tensor *a, const midge_tensor *b, difference *whole) {
    if (!a->data || !b->data)
        return;
    size_t total, other_total;
    const midge_tensor first = as_reals(a, &total);
    const midge_tensor second = as_reals(b, &other_total);
    whole->total += total;
    whole->is_integer =
        !midge_type_in(first.type, MIDGE_SET_REAL) && !midge_type_in(second.type, MIDGE_SET_REAL);

    const bool have_one_shape = midge_shape_equal(&a->shape, &b->shape) && total == other_total;
    if (have_one_shape && midge_type_in(first.type, REAL_TYPES) &&
        midge_type_in(second.type, REAL_TYPES)) {
        measure_reals(&first, &second, total, whole);
    } else if (!have_one_shape || a->bytes != b->bytes || memcmp(a->data, b->data, a->bytes) != 0) {
        whole->count += total;
        whole->largest = whole->squared_error = (double)INFINITY;
    }
    const double norm = fmax(whole->squared_norms[0], whole->squared_norms[1]);
    whole->relative = whole->squared_error > 0 ? sqrt(whole->squared_error / norm) : 0;
}
