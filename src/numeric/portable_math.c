#include "numeric/portable_math.h"

#include <math.h>

#include "numeric/round.h"

#define COS_30 0.8660254037844386
#define LN_2 0.6931471805599453
#define SQRT_PI 1.772453850905516

// exp(x) - 1 for |x| < 1, by its Taylor series.
static double expm1_near_zero(double x) {
    double series = 0.0;
    for (int term = 18; term > 0; term--)
        series = (1.0 + series) * x / term;
    return series;
}

double midge_portable_exp(double x) {
    if (fabs(x) > 750.0)
        return x > 0.0 ? HUGE_VAL : 0.0;
    const int twos = (int)(x / LN_2);
    return ldexp(1.0 + expm1_near_zero(x - twos * LN_2), twos);
}

double midge_portable_expm1(double x) {
    return fabs(x) < 1.0 ? expm1_near_zero(x) : midge_portable_exp(x) - 1.0;
}

double midge_portable_log(double x) {
    if (isinf(x))
        return x;
    // x = fraction * 2^twos, with the fraction near 1, where log is 2 atanh(ratio).
    int twos;
    (void)frexp(x * (2.0 / 3.0), &twos);
    const double fraction = ldexp(x, -twos);
    const double ratio = (fraction - 1.0) / (fraction + 1.0);
    double series = 0.0;
    for (int odd = 23; odd > 0; odd -= 2)
        series = 1.0 / odd + series * ratio * ratio;
    return twos * LN_2 + 2.0 * ratio * series;
}

double midge_portable_tanh(double x) {
    const double decay = midge_portable_expm1(-2.0 * fabs(x));
    return copysign(decay / (2.0 + decay), x);
}

double midge_portable_erfc(double x) {
    const double bell = midge_portable_exp(-x * x) / SQRT_PI;
    if (fabs(x) < 2.0) {
        double series = 1.0;
        for (int odd = 65; odd > 1; odd -= 2)
            series = 1.0 + series * 2.0 * x * x / odd;
        return 1.0 - 2.0 * x * bell * series;
    }
    // Laplace's continued fraction keeps the tail's digits, which 1 - erf would lose.
    double fraction = fabs(x);
    for (int term = 50; term > 0; term--)
        fraction = fabs(x) + 0.5 * term / fraction;
    return x > 0.0 ? bell / fraction : 2.0 - bell / fraction;
}

midge_phasor midge_portable_phasor(double angle) {
    static const double cosines[12] = {1,  COS_30,  0.5,  0, -0.5, -COS_30,
                                       -1, -COS_30, -0.5, 0, 0.5,  COS_30};
    // 30 degrees in radians, as coarse + fine. `coarse` has so few bits that its multiples are
    // exact.
    const double coarse = 0x1.0c152382p-1, fine = 0x1.ae6cb08cb7666p-34;
    const double twelfths = midge_round(fabs(angle) / coarse);
    const double rest = fabs(angle) - twelfths * coarse - twelfths * fine;

    double cosine = 1.0, sine = 1.0;
    for (int term = 12; term > 0; term -= 2) {
        cosine = 1.0 - cosine * rest * rest / (term * (term - 1));
        sine = 1.0 - sine * rest * rest / (term * (term + 1));
    }
    sine *= rest;
    const double re = cosines[(long)twelfths % 12], im = cosines[((long)twelfths + 9) % 12];
    return (midge_phasor){re * cosine - im * sine,
                          (im * cosine + re * sine) * copysign(1.0, angle)};
}
