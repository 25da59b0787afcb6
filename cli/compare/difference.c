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

static void measure_reals(const midge_tensor *a, const midge_tensor *b, difference *result) {
    double error = 0;
    double norms[2] = {0, 0};
    for (size_t i = 0; i < result->total; i++) {
        const double x = tensor_real(a, i);
        const double y = tensor_real(b, i);
        norms[0] += isfinite(x) ? x * x : 0;
        norms[1] += isfinite(y) ? y * y : 0;
        if (x == y || (isnan(x) && isnan(y)))
            continue;
        const double gap = isfinite(x - y) ? fabs(x - y) : (double)INFINITY;
        result->count++;
        result->largest = fmax(result->largest, gap);
        error += gap * gap;
    }
    result->relative = error > 0 ? sqrt(error / fmax(norms[0], norms[1])) : 0;
    const double step = fmax(step_of(a), step_of(b));
    result->steps = step > 0 ? result->largest / step : 0;
}

difference difference_between(const midge_tensor *a, const midge_tensor *b) {
    difference result = {0};
    size_t other_total;
    const midge_tensor first = as_reals(a, &result.total);
    const midge_tensor second = as_reals(b, &other_total);
    result.is_integer =
        !midge_type_in(first.type, MIDGE_SET_REAL) && !midge_type_in(second.type, MIDGE_SET_REAL);

    const bool have_one_shape =
        midge_shape_equal(&a->shape, &b->shape) && result.total == other_total;
    if (have_one_shape && midge_type_in(first.type, REAL_TYPES) &&
        midge_type_in(second.type, REAL_TYPES)) {
        measure_reals(&first, &second, &result);
    } else if (!have_one_shape || a->bytes != b->bytes || memcmp(a->data, b->data, a->bytes) != 0) {
        result.count = result.total;
        result.largest = result.relative = (double)INFINITY;
    }
    return result;
}
