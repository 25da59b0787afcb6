// The options of a custom operator that keeps them in a FlexBuffer map.

#ifndef MIDGE_OPS_CUSTOM_H
#define MIDGE_OPS_CUSTOM_H

#include "midge/flexbuffer.h"
#include "ops/op.h"

midge_flex midge_custom_option(const midge_node *node, const char *key);

// These fail if the option is missing or is not a number. Integers saturate.
midge_status midge_custom_integer(midge_node *node, const char *key, int32_t *value);
midge_status midge_custom_float(midge_node *node, const char *key, float *value);

// Like midge_custom_integer, but also fails unless the value is from `min` to `max`.
midge_status midge_custom_integer_in(midge_node *node, const char *key, int32_t min, int32_t max,
                                     int32_t *value);

int32_t midge_custom_integer_or(const midge_node *node, const char *key, int32_t otherwise);
float midge_custom_float_or(const midge_node *node, const char *key, float otherwise);

#endif
