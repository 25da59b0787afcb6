#include <string.h>

#include "tensorflow/lite/c/c_api.h"
#include "tensorflow/lite/c/common.h"

TfLiteType TfLiteTensorType(const TfLiteTensor *tensor) {
    return tensor->type;
}

int32_t TfLiteTensorNumDims(const TfLiteTensor *tensor) {
    return tensor->dims ? tensor->dims->size : -1;
}

int32_t TfLiteTensorDim(const TfLiteTensor *tensor, int32_t axis) {
    return axis >= 0 && axis < TfLiteTensorNumDims(tensor) ? tensor->dims->data[axis] : -1;
}

size_t TfLiteTensorByteSize(const TfLiteTensor *tensor) {
    return tensor->bytes;
}

void *TfLiteTensorData(const TfLiteTensor *tensor) {
    return tensor->data.data;
}

const char *TfLiteTensorName(const TfLiteTensor *tensor) {
    return tensor->name;
}

TfLiteQuantizationParams TfLiteTensorQuantizationParams(const TfLiteTensor *tensor) {
    return tensor->params;
}

static TfLiteStatus copy(const TfLiteTensor *tensor, void *to, const void *from, size_t size) {
    if (size != tensor->bytes || (size && (!to || !from)))
        return kTfLiteError;
    if (size)
        memmove(to, from, size);
    return kTfLiteOk;
}

TfLiteStatus TfLiteTensorCopyFromBuffer(TfLiteTensor *tensor, const void *bytes, size_t size) {
    return tensor->allocation_type == kTfLiteMmapRo ? kTfLiteError
                                                    : copy(tensor, tensor->data.data, bytes, size);
}

TfLiteStatus TfLiteTensorCopyToBuffer(const TfLiteTensor *tensor, void *bytes, size_t size) {
    return copy(tensor, bytes, tensor->data.data, size);
}
