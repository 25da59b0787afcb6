#include "results/values.h"

#include <inttypes.h>
#include <math.h>

#include "base/shape.h"
#include "tensor.h"

enum { VALUES_SHOWN = 10 };

// Whether an element is an integer, and which. A double would round the large ones.
static bool load_exact(const midge_tensor *tensor, size_t index, int64_t *value) {
    if (!midge_type_in(tensor->type, INTEGER_TYPES | MIDGE_SET(MIDGE_BOOL)) ||
        tensor_is_quantized(tensor))
        return false;
    *value = midge_load_integer(tensor->type, tensor->data, index);
    return tensor->type != MIDGE_UINT64 || *value >= 0;
}

static void print_summary(const midge_tensor *tensor, size_t count) {
    double min = (double)INFINITY;
    double max = -(double)INFINITY;
    double sum = 0;
    size_t max_at = 0;
    size_t nans = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = tensor_real(tensor, i);
        if (isnan(value)) {
            nans++;
            continue;
        }
        if (value > max) {
            max = value;
            max_at = i;
        }
        min = fmin(min, value);
        sum += value;
    }
    printf("  %zu values", count);
    if (nans)
        printf(", of which %zu NaN", nans);
    if (nans < count)
        printf(": min %g, mean %g, max %g at %zu", min, sum / (double)(count - nans), max, max_at);
    putchar('\n');
}

void values_print(const midge_tensor *tensor) {
    const size_t count = (size_t)midge_shape_count(&tensor->shape);
    printf("  [");
    for (size_t i = 0; i < MIDGE_MIN(count, VALUES_SHOWN); i++) {
        int64_t whole;
        printf("%s", i ? ", " : "");
        if (load_exact(tensor, i, &whole))
            printf("%" PRId64, whole);
        else
            printf("%g", tensor_real(tensor, i));
    }
    puts(count > VALUES_SHOWN ? ", ...]" : "]");
    if (count > VALUES_SHOWN)
        print_summary(tensor, count);
}

json_t *values_json(const midge_tensor *tensor) {
    const size_t count = (size_t)midge_shape_count(&tensor->shape);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        int64_t whole;
        json_array_append_new(list, load_exact(tensor, i, &whole)
                                        ? json_integer(whole)
                                        : json_from_real(tensor_real(tensor, i)));
    }
    return list;
}
