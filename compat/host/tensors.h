// Converts between Midge's tensors and TfLiteTensor. The functions that fill or change a tensor
// return false only if out of memory.

#ifndef MIDGE_COMPAT_HOST_TENSORS_H
#define MIDGE_COMPAT_HOST_TENSORS_H

#include "base/type.h"
#include "format/tflite.h"
#include "tensorflow/lite/c/common.h"

TfLiteType tflite_type_of(midge_type type);
midge_type tflite_type_in_midge(TfLiteType type); // MIDGE_TYPE_NONE for a type newer than Midge.

// Keeps a rank above MIDGE_MAX_RANK as it is, so that midge_shape_check can reject it.
midge_shape tflite_shape_of(const TfLiteIntArray *dims);

TfLiteIntArray *tflite_array_of(midge_vector numbers);

// These accept a list that is NULL.
int tflite_item_at(const TfLiteIntArray *list, int position); // -1 if there is none.
TfLiteStatus tflite_give_items(const TfLiteIntArray *list, const int **items, int *count);

// Fills a zeroed tensor from the file. A sparse constant gets no data yet.
bool tflite_describe(TfLiteTensor *tensor, const midge_subgraph *file, int32_t index);

// Returns whether the tensor still has the scales and zero points that tflite_describe gave it.
bool tflite_has_declared_scales(const TfLiteTensor *tensor, const midge_subgraph *file,
                                int32_t index);

bool tflite_has_shape(const TfLiteTensor *tensor, const midge_shape *shape);

// Sets `dims`, and also `bytes` if the type's elements have a fixed size.
bool tflite_set_shape(TfLiteTensor *tensor, const midge_shape *shape);

#endif
