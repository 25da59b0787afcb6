#include "host/tensors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/shape.h"

// midge_type and TfLiteType number the types alike, except for the position of float16.
TfLiteType tflite_type_of(midge_type type) {
    if (type == MIDGE_FLOAT16)
        return kTfLiteFloat16;
    return (TfLiteType)(type > MIDGE_FLOAT16 && type <= MIDGE_INT8 ? type - 1 : type);
}

midge_type tflite_type_in_midge(TfLiteType type) {
    if (type == kTfLiteFloat16 || (uint32_t)type > kTfLiteFloat8E5M2)
        return type == kTfLiteFloat16 ? MIDGE_FLOAT16 : MIDGE_TYPE_NONE;
    return (midge_type)(type > kTfLiteFloat32 && type < kTfLiteFloat16 ? type + 1 : type);
}

midge_shape tflite_shape_of(const TfLiteIntArray *dims) {
    midge_shape shape = {dims ? dims->size : 0};
    for (int32_t axis = 0; axis < MIDGE_MIN(shape.rank, MIDGE_MAX_RANK); axis++)
        shape.dims[axis] = dims->data[axis];
    return shape;
}

TfLiteIntArray *tflite_array_of(midge_vector numbers) {
    TfLiteIntArray *array = TfLiteIntArrayCreate((int)numbers.count);
    if (array && numbers.count)
        memcpy(array->data, numbers.items, numbers.count * sizeof(int));
    return array;
}

int tflite_item_at(const TfLiteIntArray *list, int position) {
    return list && position >= 0 && position < list->size ? list->data[position] : -1;
}

TfLiteStatus tflite_give_items(const TfLiteIntArray *list, const int **items, int *count) {
    if (!list || !items || !count)
        return kTfLiteError;
    *items = list->data;
    *count = list->size;
    return kTfLiteOk;
}

static TfLiteIntArray *dims_of(const midge_shape *shape) {
    return tflite_array_of((midge_vector){(const uint8_t *)shape->dims, (uint32_t)shape->rank});
}

bool tflite_has_shape(const TfLiteTensor *tensor, const midge_shape *shape) {
    const midge_shape own = tflite_shape_of(tensor->dims);
    return tensor->dims && own.rank == shape->rank && midge_shape_equal(&own, shape);
}

bool tflite_set_shape(TfLiteTensor *tensor, const midge_shape *shape) {
    if (!tflite_has_shape(tensor, shape)) {
        TfLiteIntArray *dims = dims_of(shape);
        if (!dims)
            return false;
        free(tensor->dims);
        tensor->dims = dims;
    }
    const midge_type type = tflite_type_in_midge(tensor->type);
    if (midge_type_bits(type))
        tensor->bytes = midge_shape_bytes(shape, type);
    return true;
}

static bool describe_scales(TfLiteTensor *tensor, const midge_subgraph *file, int32_t index) {
    const midge_quantization found = midge_file_quantization(file, index);
    midge_blockwise blocks;
    if (midge_file_blockwise(file, index, &blocks)) {
        TfLiteBlockwiseQuantization *blockwise = malloc(sizeof *blockwise);
        tensor->quantization = (TfLiteQuantization){kTfLiteBlockwiseQuantization, blockwise};
        if (blockwise)
            *blockwise = (TfLiteBlockwiseQuantization){blocks.scales.index, -1, blocks.block_size,
                                                       found.axis};
        return blockwise != NULL;
    }
    if (!found.scales.count)
        return true;
    TfLiteAffineQuantization *affine = malloc(sizeof *affine);
    if (!affine)
        return false;
    const int count = (int)found.scales.count;
    *affine = (TfLiteAffineQuantization){TfLiteFloatArrayCreate(count), TfLiteIntArrayCreate(count),
                                         found.axis};
    tensor->quantization = (TfLiteQuantization){kTfLiteAffineQuantization, affine};
    if (!affine->scale || !affine->zero_point)
        return false;
    for (int i = 0; i < count; i++) {
        affine->scale->data[i] = midge_quantization_scale(&found, i);
        affine->zero_point->data[i] = midge_quantization_zero_point(&found, i);
    }
    return true;
}

bool tflite_describe(TfLiteTensor *tensor, const midge_subgraph *file, int32_t index) {
    const midge_tensor declared = midge_file_tensor(file, index);
    const midge_shape signature = midge_file_shape_signature(file, index);
    const bool is_variable = midge_file_storage(file, index) == MIDGE_STORAGE_VARIABLE;
    *tensor = (TfLiteTensor){
        .type = tflite_type_of(declared.type),
        .data = {declared.data},
        .dims = dims_of(&declared.shape),
        .params = {declared.scale, declared.zero_point},
        .allocation_type = declared.data                   ? kTfLiteMmapRo
                           : declared.type == MIDGE_STRING ? kTfLiteDynamic
                           : is_variable                   ? kTfLiteArenaRwPersistent
                                                           : kTfLiteArenaRw,
        .bytes = declared.bytes,
        .name = declared.name,
        .buffer_handle = kTfLiteNullBufferHandle,
        .is_variable = is_variable,
        .dims_signature = dims_of(&signature),
    };
    return tensor->dims && tensor->dims_signature && describe_scales(tensor, file, index);
}

// A file may hold a scale that is NaN.
static bool same_scale(float a, float b) {
    return a == b || (isnan(a) && isnan(b));
}

static bool same_scales(const TfLiteAffineQuantization *affine,
                        const midge_quantization *declared) {
    const int count = (int)declared->scales.count;
    bool is_same = affine && affine->scale && affine->zero_point && affine->scale->size == count &&
                   affine->zero_point->size == count &&
                   (count == 1 || affine->quantized_dimension == declared->axis);
    for (int i = 0; is_same && i < count; i++)
        is_same = same_scale(affine->scale->data[i], midge_quantization_scale(declared, i)) &&
                  affine->zero_point->data[i] == midge_quantization_zero_point(declared, i);
    return is_same;
}

bool tflite_has_declared_scales(const TfLiteTensor *tensor, const midge_subgraph *file,
                                int32_t index) {
    const midge_tensor whole = midge_file_tensor(file, index);
    const midge_quantization declared = midge_file_quantization(file, index);
    return same_scale(tensor->params.scale, whole.scale) &&
           tensor->params.zero_point == whole.zero_point &&
           (tensor->quantization.type != kTfLiteAffineQuantization ||
            same_scales(tensor->quantization.params, &declared));
}
