// Functions that fill lookup tables. They use only IEEE arithmetic, so unlike libm's they give the
// same bits on every machine.

#ifndef MIDGE_BASE_PORTABLE_MATH_H
#define MIDGE_BASE_PORTABLE_MATH_H

// exp(x), computed in double precision and rounded once. `x` is not NaN.
float midge_portable_exp(float x);

#endif
