// The positions of TRANSPOSE's tensors.

#ifndef TENSORFLOW_LITE_MICRO_KERNELS_TRANSPOSE_H_
#define TENSORFLOW_LITE_MICRO_KERNELS_TRANSPOSE_H_

#include "tensorflow/lite/micro/kernels/micro_ops.h"

namespace tflite {

constexpr int kTransposeInputTensor = 0, kTransposePermTensor = 1;
constexpr int kTransposeOutputTensor = 0;

} // namespace tflite

#endif
