#include "testing/values.h"

#include "base/shape.h"
#include "midge/testing.h"
#include "numeric/real.h"
#include "numeric/round.h"

void midge_store_scaled(midge_type type, void *array, size_t index, float value, float scale,
                        int32_t zero_point) {
    if (midge_type_in(type, MIDGE_SET_REAL)) {
        midge_store_real(type, array, index, (double)value);
        return;
    }
    const double whole = midge_round((double)value / (scale > 0 ? (double)scale : 1)) + zero_point;
    const int64_t lowest = midge_type_lowest(type);
    const int64_t highest =
        type == MIDGE_BOOL ? 1 : (int64_t)MIDGE_MIN(midge_type_highest(type), INT64_MAX);
    midge_store_integer(type, array, index,
                        whole >= (double)highest ? highest
                        : whole > (double)lowest ? (int64_t)whole
                                                 : lowest);
}

double midge_load_as_double(midge_type type, const void *array, size_t index) {
    return midge_type_in(type, MIDGE_SET_REAL) ? midge_load_real(type, array, index)
                                               : (double)midge_load_integer(type, array, index);
}

void midge_test_write(const midge_tensor *tensor, const float *values) {
    for (size_t i = 0; values && i < midge_number_count(tensor); i++)
        midge_store_scaled(tensor->type, tensor->data, i, values[i], tensor->scale,
                           tensor->zero_point);
}

void midge_test_read(const midge_tensor *tensor, float *values) {
    for (size_t i = 0; values && i < midge_number_count(tensor); i++) {
        const double element = midge_load_as_double(tensor->type, tensor->data, i);
        values[i] =
            (float)(tensor->scale > 0 ? (element - tensor->zero_point) * (double)tensor->scale
                                      : element);
    }
}

size_t midge_number_count(const midge_tensor *tensor) {
    return tensor && midge_is_number(tensor->type) && tensor->data
               ? (size_t)midge_shape_count(&tensor->shape)
               : 0;
}
