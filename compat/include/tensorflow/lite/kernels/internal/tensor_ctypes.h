// A tensor's data as an array of its elements, and its shape.

#ifndef TENSORFLOW_LITE_KERNELS_INTERNAL_TENSOR_CTYPES_H_
#define TENSORFLOW_LITE_KERNELS_INTERNAL_TENSOR_CTYPES_H_

#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/kernels/internal/runtime_shape.h"

namespace tflite {

template <typename T> T *GetTensorData(TfLiteTensor *tensor) {
    return tensor ? static_cast<T *>(tensor->data.data) : nullptr;
}

template <typename T> const T *GetTensorData(const TfLiteTensor *tensor) {
    return tensor ? static_cast<const T *>(tensor->data.data) : nullptr;
}

inline RuntimeShape GetTensorShape(const TfLiteTensor *tensor) {
    return tensor ? RuntimeShape(tensor->dims->size, &tensor->dims->data[0]) : RuntimeShape();
}

} // namespace tflite

#endif
