// The positions of STRIDED_SLICE's tensors.

#ifndef TENSORFLOW_LITE_MICRO_KERNELS_STRIDED_SLICE_H_
#define TENSORFLOW_LITE_MICRO_KERNELS_STRIDED_SLICE_H_

#include "tensorflow/lite/micro/kernels/micro_ops.h"

namespace tflite {

constexpr int kStridedSliceInputTensor = 0, kStridedSliceBeginTensor = 1,
              kStridedSliceEndTensor = 2, kStridedSliceStridesTensor = 3;
constexpr int kStridedSliceOutputTensor = 0;

} // namespace tflite

#endif
