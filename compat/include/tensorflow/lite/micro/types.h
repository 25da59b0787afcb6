// Midge's types and shapes in TensorFlow Lite's terms.

#ifndef TENSORFLOW_LITE_MICRO_TYPES_H_
#define TENSORFLOW_LITE_MICRO_TYPES_H_

#include "midge/midge.h"
#include "tensorflow/lite/c/common.h"

namespace midge_micro {

// The two enumerations number the types alike, except for the position of float16.
inline TfLiteType TypeOf(midge_type type) {
    if (type == MIDGE_FLOAT16)
        return kTfLiteFloat16;
    return static_cast<TfLiteType>(type > MIDGE_FLOAT16 && type <= MIDGE_INT8 ? type - 1 : type);
}

inline midge_type TypeOf(TfLiteType type) {
    if (type == kTfLiteFloat16)
        return MIDGE_FLOAT16;
    return static_cast<midge_type>(type > kTfLiteFloat32 && type < kTfLiteFloat16 ? type + 1
                                                                                  : type);
}

// Keeps a rank above MIDGE_MAX_RANK as it is, for Midge to refuse.
inline midge_shape ShapeOf(const TfLiteIntArray *dims) {
    midge_shape shape = {dims ? dims->size : 0, {}};
    for (int axis = 0; axis < shape.rank && axis < MIDGE_MAX_RANK; axis++)
        shape.dims[axis] = dims->data[axis];
    return shape;
}

// Makes a TfLiteIntArray or a TfLiteFloatArray at `place`.
template <typename Array, typename Items> Array *Fill(void *place, const Items &items, int count) {
    auto *array = static_cast<Array *>(place);
    array->size = count;
    for (int i = 0; i < count; i++)
        array->data[i] = items[i];
    return array;
}

// The size of one element. 0 for a type whose elements have no fixed size.
inline size_t BitsOf(TfLiteType type) {
    static const uint8_t bits[] = {0,   32, 32, 8, 64, 0,  8, 16, 64, 8, 16, 64,
                                   128, 64, 32, 0, 32, 16, 4, 16, 2,  4, 8,  8};
    return static_cast<size_t>(type) < sizeof bits ? bits[type] : 0;
}

inline size_t BytesOf(TfLiteType type, const TfLiteIntArray *dims) {
    uint64_t bits = BitsOf(type);
    for (int axis = 0; dims && axis < dims->size; axis++)
        bits *= static_cast<uint64_t>(dims->data[axis]);
    return static_cast<size_t>((bits + 7) / 8);
}

} // namespace midge_micro

#endif
