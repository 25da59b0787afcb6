#include "ops/custom.h"

midge_flex midge_custom_option(const midge_node *node, const char *key) {
    const midge_vector bytes = midge_custom_options(node);
    return midge_flex_find(midge_flex_root((midge_string){(const char *)bytes.items, bytes.count}),
                           key);
}

int32_t midge_custom_integer_or(const midge_node *node, const char *key, int32_t otherwise) {
    int64_t value;
    return midge_flex_integer(midge_custom_option(node, key), &value) ? midge_saturate(value)
                                                                      : otherwise;
}

float midge_custom_float_or(const midge_node *node, const char *key, float otherwise) {
    double value;
    return midge_flex_real(midge_custom_option(node, key), &value) ? (float)value : otherwise;
}

static midge_status expect_number(midge_node *node, const char *key) {
    double value;
    if (midge_flex_real(midge_custom_option(node, key), &value))
        return MIDGE_OK;
    return midge_invalid(node, "has no number for the option %s", key);
}

midge_status midge_custom_integer(midge_node *node, const char *key, int32_t *value) {
    *value = midge_custom_integer_or(node, key, 0);
    return expect_number(node, key);
}

midge_status midge_custom_integer_in(midge_node *node, const char *key, int32_t min, int32_t max,
                                     int32_t *value) {
    MIDGE_TRY(midge_custom_integer(node, key, value));
    if (*value < min)
        return midge_invalid(node, "has %s %d, expected at least %d", key, (int)*value, (int)min);
    if (*value > max)
        return midge_invalid(node, "has %s %d, expected at most %d", key, (int)*value, (int)max);
    return MIDGE_OK;
}

midge_status midge_custom_float(midge_node *node, const char *key, float *value) {
    *value = midge_custom_float_or(node, key, 0.0f);
    return expect_number(node, key);
}
