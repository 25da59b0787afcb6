// A TfLiteOpaqueTensor is a TfLiteTensor.

#include <string.h>

#include "base/limits.h"
#include "base/strings.h"
#include "c_api/tensor.h"
#include "tensorflow/lite/c/c_api_opaque.h"

static const TfLiteTensor *classic(const TfLiteOpaqueTensor *tensor) {
    return tflite_tensor_or_blank((const TfLiteTensor *)tensor);
}

TfLiteType TfLiteOpaqueTensorType(const TfLiteOpaqueTensor *tensor) {
    return classic(tensor)->type;
}

const char *TfLiteOpaqueTensorName(const TfLiteOpaqueTensor *tensor) {
    return classic(tensor)->name;
}

int TfLiteOpaqueTensorIsVariable(const TfLiteOpaqueTensor *tensor) {
    return classic(tensor)->is_variable;
}

TfLiteQuantization TfLiteOpaqueTensorGetQuantization(const TfLiteOpaqueTensor *tensor) {
    return classic(tensor)->quantization;
}

TfLiteQuantizationParams TfLiteOpaqueTensorGetQuantizationParams(const TfLiteOpaqueTensor *tensor) {
    return classic(tensor)->params;
}

// Shapes ------------------------------------------------------------------------------------------

int32_t TfLiteOpaqueTensorNumDims(const TfLiteOpaqueTensor *tensor) {
    return TfLiteTensorNumDims(classic(tensor));
}

int32_t TfLiteOpaqueTensorDim(const TfLiteOpaqueTensor *tensor, int32_t axis) {
    return TfLiteTensorDim(classic(tensor), axis);
}

TfLiteStatus TfLiteOpaqueTensorGetNumDimsSignature(const TfLiteOpaqueTensor *tensor,
                                                   int32_t *rank) {
    if (!tensor || !rank)
        return kTfLiteError;
    // Midge fills in a signature that the file lacks. A converter writes one only if it has a -1.
    const TfLiteIntArray *signature = classic(tensor)->dims_signature;
    *rank = signature && classic(tensor)->allocation_type != kTfLiteMmapRo ? 0 : -1;
    for (int axis = 0; signature && axis < signature->size; axis++)
        *rank = signature->data[axis] == -1 ? signature->size : *rank;
    return kTfLiteOk;
}

TfLiteStatus TfLiteOpaqueTensorGetDimSignature(const TfLiteOpaqueTensor *tensor, int32_t axis,
                                               int32_t *extent) {
    const TfLiteIntArray *signature = TfLiteTensorGetDimsSignature(classic(tensor));
    if (!signature || !extent || axis < 0 || axis >= signature->size)
        return kTfLiteError;
    *extent = signature->data[axis];
    return kTfLiteOk;
}

// Data --------------------------------------------------------------------------------------------

size_t TfLiteOpaqueTensorByteSize(const TfLiteOpaqueTensor *tensor) {
    return classic(tensor)->bytes;
}

void *TfLiteOpaqueTensorData(const TfLiteOpaqueTensor *tensor) {
    return classic(tensor)->data.data;
}

TfLiteStatus TfLiteOpaqueTensorCopyFromBuffer(TfLiteOpaqueTensor *tensor, const void *bytes,
                                              size_t size) {
    return TfLiteTensorCopyFromBuffer((TfLiteTensor *)tensor, bytes, size);
}

TfLiteStatus TfLiteOpaqueTensorCopyToBuffer(const TfLiteOpaqueTensor *tensor, void *bytes,
                                            size_t size) {
    return TfLiteTensorCopyToBuffer((const TfLiteTensor *)tensor, bytes, size);
}

TfLiteAllocationType TfLiteOpaqueTensorGetAllocationType(const TfLiteOpaqueTensor *tensor) {
    return classic(tensor)->allocation_type;
}

TfLiteAllocationStrategy TfLiteOpaqueTensorGetAllocationStrategy(const TfLiteOpaqueTensor *tensor) {
    return TfLiteTensorGetAllocationStrategy(classic(tensor));
}

TfLiteRunStability TfLiteOpaqueTensorGetBufferAddressStability(const TfLiteOpaqueTensor *tensor) {
    return TfLiteTensorGetBufferAddressStability(classic(tensor));
}

TfLiteRunStability TfLiteOpaqueTensorGetDataStability(const TfLiteOpaqueTensor *tensor) {
    return TfLiteTensorGetDataStability(classic(tensor));
}

TfLiteRunStep TfLiteOpaqueTensorGetDataKnownStep(const TfLiteOpaqueTensor *tensor) {
    return TfLiteTensorGetDataKnownStep(classic(tensor));
}

TfLiteRunStep TfLiteOpaqueTensorGetShapeKnownStep(const TfLiteOpaqueTensor *tensor) {
    return TfLiteTensorGetShapeKnownStep(classic(tensor));
}

static void set_allocation_type(TfLiteTensor *tensor, TfLiteAllocationType type) {
    if (!tensor || tensor->allocation_type == type)
        return;
    TfLiteTensorDataFree(tensor);
    tensor->allocation_type = type;
}

void TfLiteOpaqueTensorSetAllocationTypeToDynamic(TfLiteOpaqueTensor *tensor) {
    set_allocation_type((TfLiteTensor *)tensor, kTfLiteDynamic);
}

void TfLiteOpaqueTensorSetNonCpuAllocation(TfLiteOpaqueTensor *tensor) {
    set_allocation_type((TfLiteTensor *)tensor, kTfLiteNonCpu);
}

// Strings -----------------------------------------------------------------------------------------

int TfLiteOpaqueTensorGetStringCount(const TfLiteOpaqueTensor *tensor) {
    const TfLiteTensor *self = classic(tensor);
    int32_t count = 0;
    if (self->type == kTfLiteString && self->data.data && self->bytes >= sizeof count)
        memcpy(&count, self->data.data, sizeof count);
    return count;
}

TfLiteStatus TfLiteOpaqueTensorGetString(const TfLiteOpaqueTensor *tensor, int index,
                                         const char **string, int *length) {
    const int count = TfLiteOpaqueTensorGetStringCount(tensor);
    if (index < 0 || index >= count || !string || !length)
        return kTfLiteError;
    const midge_tensor strings = {.type = MIDGE_STRING,
                                  .shape = {1, {count}},
                                  .data = classic(tensor)->data.data,
                                  .bytes = classic(tensor)->bytes};
    const midge_string found = midge_string_at(&strings, (size_t)index);
    *string = found.bytes;
    *length = (int)found.size;
    return found.bytes ? kTfLiteOk : kTfLiteError;
}

typedef struct {
    const char *const *strings;
    const int *lengths;
} string_list;

static midge_string listed_string(const void *argument, size_t index) {
    const string_list *list = argument;
    return (midge_string){list->strings[index], (size_t)list->lengths[index]};
}

TfLiteStatus TfLiteOpaqueTensorWriteStrings(TfLiteOpaqueTensor *tensor, const char *const *strings,
                                            int count, const int *lengths) {
    bool is_valid = classic(tensor)->type == kTfLiteString &&
                    classic(tensor)->allocation_type != kTfLiteMmapRo && count >= 0;
    for (int i = 0; is_valid && i < count; i++)
        is_valid = strings && lengths && lengths[i] >= 0 && (strings[i] || !lengths[i]);
    if (!is_valid)
        return kTfLiteError;

    // Write to new memory, because the strings may lie in the tensor's present data.
    const string_list list = {strings, lengths};
    const uint64_t bytes = midge_strings_measure((size_t)count, listed_string, &list);
    TfLiteTensor written = {.dims = TfLiteIntArrayCreate(1), .allocation_type = kTfLiteDynamic};
    if (!written.dims || bytes > MIDGE_MAX_TENSOR_BYTES ||
        TfLiteTensorRealloc((size_t)bytes, &written) != kTfLiteOk) {
        TfLiteTensorFree(&written);
        return kTfLiteError;
    }
    written.dims->data[0] = count;
    midge_strings_write((size_t)count, listed_string, &list, written.data.data);

    TfLiteTensor *self = (TfLiteTensor *)tensor;
    TfLiteTensorDataFree(self);
    TfLiteIntArrayFree(self->dims);
    self->allocation_type = kTfLiteDynamic;
    self->dims = written.dims;
    self->data = written.data;
    self->bytes = written.bytes;
    return kTfLiteOk;
}

TfLiteStatus TfLiteOpaqueTensorWriteString(TfLiteOpaqueTensor *tensor, const char *string,
                                           int length) {
    return TfLiteOpaqueTensorWriteStrings(tensor, &string, 1, &length);
}
