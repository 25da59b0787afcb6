// The types of MIDGE_SET_FLOAT8, as their bits. Narrowing rounds to the nearest, with ties to even.
// float8_e4m3fn has no infinity, so what it cannot hold becomes NaN.

#ifndef MIDGE_NUMERIC_FLOAT8_H
#define MIDGE_NUMERIC_FLOAT8_H

#include "base/type.h"

float midge_float8_to_float(midge_type type, uint8_t bits);
uint8_t midge_float_to_float8(midge_type type, float value);

#endif
