// The arithmetic with which a quantised kernel rescales and clamps its sums.

#ifndef TENSORFLOW_LITE_KERNELS_INTERNAL_COMMON_H_
#define TENSORFLOW_LITE_KERNELS_INTERNAL_COMMON_H_

#include "tensorflow/lite/kernels/internal/quantization_util.h"

namespace tflite {

template <typename T> T ActivationFunctionWithMinMax(T value, T low, T high) {
    return value < low ? low : high < value ? high : value;
}

// Multiplies by a factor from QuantizeMultiplier. It rounds twice, as the builtin operators do:
// ties go up in the product, and then away from zero in the right shift.
inline int32_t MultiplyByQuantizedMultiplier(int32_t value, int32_t multiplier, int shift) {
    const int left = shift > 0 ? shift : 0, right = left - shift;
    const auto shifted = static_cast<int32_t>(static_cast<uint32_t>(value) << left);
    const int64_t product = (int64_t{shifted} * multiplier + (int64_t{1} << 30)) >> 31;
    const int64_t half = right ? (int64_t{1} << (right - 1)) - (product < 0) : 0;
    return static_cast<int32_t>(((product > INT32_MAX ? INT32_MAX : product) + half) >> right);
}

} // namespace tflite

#endif
