// Folding a zero point into a layer's bias.

#ifndef TENSORFLOW_LITE_KERNELS_INTERNAL_PORTABLE_TENSOR_UTILS_H_
#define TENSORFLOW_LITE_KERNELS_INTERNAL_PORTABLE_TENSOR_UTILS_H_

#include <stdint.h>

namespace tflite {
namespace tensor_utils {

// Adds `scalar` times the sum of each row to that row's total.
inline void MatrixScalarMultiplyAccumulate(const int8_t *matrix, int32_t scalar, int32_t rows,
                                           int32_t columns, int32_t *totals) {
    for (int32_t row = 0; row < rows; row++) {
        for (int32_t column = 0; column < columns; column++)
            totals[row] += scalar * *matrix++;
    }
}

} // namespace tensor_utils
} // namespace tflite

#endif
