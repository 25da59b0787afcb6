#include "c_api/tensor.h"

#include <string.h>

#include "tensorflow/lite/c/c_api.h"

TfLiteType TfLiteTensorType(const TfLiteTensor *tensor) {
    return tflite_tensor_or_blank(tensor)->type;
}

int32_t TfLiteTensorNumDims(const TfLiteTensor *tensor) {
    return tflite_tensor_or_blank(tensor)->dims ? tensor->dims->size : -1;
}

int32_t TfLiteTensorDim(const TfLiteTensor *tensor, int32_t axis) {
    return axis >= 0 && axis < TfLiteTensorNumDims(tensor) ? tensor->dims->data[axis] : -1;
}

size_t TfLiteTensorByteSize(const TfLiteTensor *tensor) {
    return tflite_tensor_or_blank(tensor)->bytes;
}

void *TfLiteTensorData(const TfLiteTensor *tensor) {
    return tflite_tensor_or_blank(tensor)->data.data;
}

const char *TfLiteTensorName(const TfLiteTensor *tensor) {
    return tflite_tensor_or_blank(tensor)->name;
}

TfLiteQuantizationParams TfLiteTensorQuantizationParams(const TfLiteTensor *tensor) {
    return tflite_tensor_or_blank(tensor)->params;
}

static TfLiteStatus copy(const TfLiteTensor *tensor, void *to, const void *from, size_t size) {
    if (!tensor || size != tensor->bytes || (size && (!to || !from)))
        return kTfLiteError;
    if (size)
        memmove(to, from, size);
    return kTfLiteOk;
}

TfLiteStatus TfLiteTensorCopyFromBuffer(TfLiteTensor *tensor, const void *bytes, size_t size) {
    return tflite_tensor_or_blank(tensor)->allocation_type == kTfLiteMmapRo
               ? kTfLiteError
               : copy(tensor, TfLiteTensorData(tensor), bytes, size);
}

TfLiteStatus TfLiteTensorCopyToBuffer(const TfLiteTensor *tensor, void *bytes, size_t size) {
    return copy(tensor, bytes, TfLiteTensorData(tensor), size);
}
