// float16 and bfloat16, as their bits. Narrowing rounds to the nearest, with ties to even.

#ifndef MIDGE_NUMERIC_FLOAT16_H
#define MIDGE_NUMERIC_FLOAT16_H

#include "base/common.h"

float midge_float16_to_float(uint16_t bits);
uint16_t midge_float_to_float16(float value);

float midge_bfloat16_to_float(uint16_t bits);
uint16_t midge_float_to_bfloat16(float value);

#endif
