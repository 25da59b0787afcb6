// Between Midge's tensors and TfLiteTensor. Those that return a bool fail only for lack of memory.

#ifndef MIDGE_COMPAT_HOST_TENSORS_H
#define MIDGE_COMPAT_HOST_TENSORS_H

#include "base/type.h"
#include "format/tflite.h"
#include "tensorflow/lite/c/common.h"

TfLiteType tflite_type_of(midge_type type);
midge_type tflite_type_in_midge(TfLiteType type); // MIDGE_TYPE_NONE for one that is too new.

// A rank past the limit is kept, for Midge to refuse.
midge_shape tflite_shape_of(const TfLiteIntArray *dims);

TfLiteIntArray *tflite_array_of(midge_vector numbers);

// Fills a tensor that is all zeros. A constant that is sparse in the file has no data yet.
bool tflite_describe(TfLiteTensor *tensor, const midge_subgraph *file, int32_t index);

// Whether its scales and zero points are still those that tflite_describe gave it.
bool tflite_has_declared_scales(const TfLiteTensor *tensor, const midge_subgraph *file,
                                int32_t index);

bool tflite_has_shape(const TfLiteTensor *tensor, const midge_shape *shape);

// Sets the dims and, where those tell it, the size.
bool tflite_set_shape(TfLiteTensor *tensor, const midge_shape *shape);

#endif
