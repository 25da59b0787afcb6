// Elements of any floating-point type in MIDGE_SET_REAL.

#ifndef MIDGE_NUMERIC_REAL_H
#define MIDGE_NUMERIC_REAL_H

#include "base/type.h"

// Element `index` of an array at any address. The 16-bit types are rounded by way of float32.
double midge_load_real(midge_type type, const void *array, size_t index);
void midge_store_real(midge_type type, void *array, size_t index, double value);

#endif
