// Elements of any floating-point type in MIDGE_SET_REAL.

#ifndef MIDGE_NUMERIC_REAL_H
#define MIDGE_NUMERIC_REAL_H

#include "base/type.h"

// Element `index` of an array at any address. The 16-bit types are rounded by way of float32.
double midge_load_real(midge_type type, const void *array, size_t index);
void midge_store_real(midge_type type, void *array, size_t index, double value);

// The same as midge_load_real, for any of the types but MIDGE_FLOAT64. It needs no arithmetic on
// doubles, which most microcontrollers do in software.
float midge_load_float(midge_type type, const void *array, size_t index);

#endif
