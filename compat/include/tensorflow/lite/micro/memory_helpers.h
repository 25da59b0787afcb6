// Alignment, and the sizes of tensors.

#ifndef TENSORFLOW_LITE_MICRO_MEMORY_HELPERS_H_
#define TENSORFLOW_LITE_MICRO_MEMORY_HELPERS_H_

#include "tensorflow/lite/micro/types.h"

namespace tflite {

inline size_t AlignSizeUp(size_t size, size_t alignment) {
    return size + (alignment - size % alignment) % alignment;
}

template <typename T> size_t AlignSizeUp(size_t count = 1) {
    return count * sizeof(T);
}

inline uint8_t *AlignPointerDown(uint8_t *pointer, size_t alignment) {
    return pointer - reinterpret_cast<uintptr_t>(pointer) % alignment;
}

inline uint8_t *AlignPointerUp(uint8_t *pointer, size_t alignment) {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    return pointer + (AlignSizeUp(address, alignment) - address);
}

// A type of less than 8 bits counts as a byte.
inline TfLiteStatus TfLiteTypeSizeOf(TfLiteType type, size_t *size) {
    *size = (midge_micro::BitsOf(type) + 7) / 8;
    return *size ? kTfLiteOk : kTfLiteError;
}

inline TfLiteStatus TfLiteEvalTensorByteLength(const TfLiteEvalTensor *tensor, size_t *bytes) {
    *bytes = midge_micro::BytesOf(tensor->type, tensor->dims);
    return midge_micro::BitsOf(tensor->type) ? kTfLiteOk : kTfLiteError;
}

} // namespace tflite

#endif
