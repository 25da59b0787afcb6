// Functions that fill lookup tables. They use only IEEE arithmetic, so unlike libm's they give the
// same bits on every machine. Each is good to about 12 digits, and takes anything but NaN.

#ifndef MIDGE_NUMERIC_PORTABLE_MATH_H
#define MIDGE_NUMERIC_PORTABLE_MATH_H

double midge_portable_exp(double x);
double midge_portable_expm1(double x);
double midge_portable_log(double x); // x > 0.
double midge_portable_tanh(double x);
double midge_portable_erfc(double x);

#define MIDGE_PI 3.14159265358979323846

typedef struct midge_phasor {
    double re;
    double im;
} midge_phasor;

// The cosine (re) and sine (im) of an angle, for |angle| < 10^6. They are good to 15 digits. They
// are correctly rounded near multiples of 30 degrees, where rounding to a fixed-point table meets
// ties.
midge_phasor midge_portable_phasor(double angle);

#endif
