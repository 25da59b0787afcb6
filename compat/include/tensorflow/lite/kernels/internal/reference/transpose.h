// A plain transpose, for kernels that change a layout and for tests that need expected values.

#ifndef TENSORFLOW_LITE_KERNELS_INTERNAL_REFERENCE_TRANSPOSE_H_
#define TENSORFLOW_LITE_KERNELS_INTERNAL_REFERENCE_TRANSPOSE_H_

#include "tensorflow/lite/kernels/internal/types.h"

namespace tflite {

// Axis i of the output is axis perm[i] of the input.
struct TransposeParams {
    int8_t perm_count;
    int32_t perm[RuntimeShape::kMaxSmallSize];
};

namespace reference_ops {

template <typename T>
void Transpose(const TransposeParams &params, const RuntimeShape &input_shape, const T *input,
               const RuntimeShape &output_shape, T *output) {
    int strides[RuntimeShape::kMaxSmallSize] = {};
    int count = 1;
    for (int axis = params.perm_count - 1; axis >= 0; axis--) {
        strides[axis] = count;
        count *= input_shape.Dims(axis);
    }
    for (int to = 0; to < count; to++) {
        int from = 0;
        for (int axis = params.perm_count - 1, rest = to; axis >= 0; axis--) {
            from += rest % output_shape.Dims(axis) * strides[params.perm[axis]];
            rest /= output_shape.Dims(axis);
        }
        output[to] = input[from];
    }
}

} // namespace reference_ops
} // namespace tflite

#endif
