// Choosing a scale and a zero point, and turning a real factor into fixed point.

#ifndef TENSORFLOW_LITE_KERNELS_INTERNAL_QUANTIZATION_UTIL_H_
#define TENSORFLOW_LITE_KERNELS_INTERNAL_QUANTIZATION_UTIL_H_

#include <limits.h>
#include <math.h>

#include "tensorflow/lite/kernels/internal/types.h"

namespace tflite {

namespace internal {

// The range of an integer type, since firmware may have no <limits>.
template <typename T> constexpr T Highest() {
    return static_cast<T>(UINT64_MAX >> (64 - 8 * sizeof(T) + (static_cast<T>(-1) < 1)));
}

template <typename T> constexpr T Lowest() {
    return static_cast<T>(~Highest<T>());
}

} // namespace internal

struct QuantizationParams {
    int32_t zero_point = 0;
    double scale = 0;
};

// Truncates towards zero, and saturates. NaN gives 0.
template <typename Integer, typename Real> Integer SafeCast(Real value) {
    if (value >= static_cast<Real>(internal::Highest<Integer>()))
        return internal::Highest<Integer>();
    if (value <= static_cast<Real>(internal::Lowest<Integer>()))
        return internal::Lowest<Integer>();
    return __builtin_isnan(value) ? 0 : static_cast<Integer>(value);
}

// Spreads the values of T over a range that includes 0. A narrow range leaves out the lowest value.
template <typename T>
QuantizationParams ChooseQuantizationParams(double low, double high, bool is_narrow = false) {
    TFLITE_CHECK(low <= 0 && high >= 0);
    const double lowest = static_cast<double>(internal::Lowest<T>()) + is_narrow;
    QuantizationParams params;
    params.scale = (high - low) / (internal::Highest<T>() - lowest);
    if (params.scale > 0)
        params.zero_point = SafeCast<T>((round)(lowest - low / params.scale));
    return params;
}

// factor = multiplier * 2^(shift - 31). A factor below 2^-32 becomes 0.
inline void QuantizeMultiplier(double factor, int32_t *multiplier, int *shift) {
    double fraction = (round)(ldexp(frexp(factor, shift), 31));
    if (fraction > INT32_MAX) {
        fraction /= 2;
        ++*shift;
    }
    const bool is_zero = *shift < -31;
    *multiplier = is_zero ? 0 : static_cast<int32_t>(fraction);
    *shift = is_zero ? 0 : *shift;
}

inline void QuantizeMultiplierSmallerThanOneExp(double factor, int32_t *multiplier, int *shift) {
    TFLITE_CHECK(factor > 0 && factor < 1);
    QuantizeMultiplier(factor, multiplier, shift);
}

inline void QuantizeMultiplierGreaterThanOne(double factor, int32_t *multiplier, int *shift) {
    TFLITE_CHECK(factor > 1);
    QuantizeMultiplier(factor, multiplier, shift);
}

inline void QuantizeMultiplierArray(const double *factors, size_t count, int32_t *multipliers,
                                    int *shifts) {
    for (size_t i = 0; i < count; i++)
        QuantizeMultiplier(factors[i], &multipliers[i], &shifts[i]);
}

// The factor that takes a softmax's input to fixed point with `integer_bits` before the point.
inline void PreprocessSoftmaxScaling(double beta, double input_scale, int integer_bits,
                                     int32_t *multiplier, int *left_shift) {
    const double factor = fmin(ldexp(beta * input_scale, 31 - integer_bits), INT32_MAX);
    QuantizeMultiplierGreaterThanOne(factor, multiplier, left_shift);
}

// The largest input that still fits that form after it is shifted left.
inline int CalculateInputRadius(int integer_bits, int left_shift, int signed_bits = 31) {
    return static_cast<int>(
        ldexp(ldexp(1, integer_bits) - 1, signed_bits - integer_bits - left_shift));
}

// Doubles as integers -----------------------------------------------------------------------------

// value = fraction * 2^(shift - 31). The shift INT_MAX marks NaN, with the fraction 0, and the
// infinities, with the extreme fractions.
inline int64_t IntegerFrExp(double value, int *shift) {
    if (__builtin_isfinite(value))
        return static_cast<int64_t>((round)(ldexp(frexp(value, shift), 31)));
    *shift = INT_MAX;
    return SafeCast<int64_t>(value);
}

inline double DoubleFromFractionAndShift(int64_t fraction, int shift) {
    const auto real = static_cast<double>(fraction);
    return shift == INT_MAX ? real * HUGE_VAL : ldexp(real, shift - 31);
}

// NaN unless both are finite.
inline double IntegerDoubleMultiply(double a, double b) {
    return __builtin_isfinite(a) && __builtin_isfinite(b) ? a * b : __builtin_nan("");
}

// -1, 0 or 1. It is 1 unless both are finite.
inline int IntegerDoubleCompare(double a, double b) {
    return __builtin_isfinite(a) && __builtin_isfinite(b) ? (a > b) - (a < b) : 1;
}

} // namespace tflite

#endif
