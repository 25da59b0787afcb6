// The functions of common.h that TFLite Micro has too. They need no heap, and are valid C++ as
// well, because tools/distribute.py makes them inline functions of firmware's copy of that header.

#include <string.h>

#include "tensorflow/lite/c/common.h"

size_t TfLiteIntArrayGetSizeInBytes(int size) {
    return sizeof(TfLiteIntArray) + (size_t)size * sizeof(int);
}

int TfLiteIntArrayEqualsArray(const TfLiteIntArray *array, int size, const int *items) {
    if (!array || array->size != size)
        return !array && size == 0;
    return size == 0 || !memcmp(array->data, items, (size_t)size * sizeof *items);
}

int TfLiteIntArrayEqual(const TfLiteIntArray *a, const TfLiteIntArray *b) {
    return a == b || (a && b && TfLiteIntArrayEqualsArray(a, b->size, b->data));
}

int TfLiteFloatArrayGetSizeInBytes(int size) {
    return (int)(sizeof(TfLiteFloatArray) + (size_t)size * sizeof(float));
}

const char *TfLiteTypeGetName(TfLiteType type) {
    static const char *const names[] = {
        "NOTYPE",     "FLOAT32",  "INT32",     "UINT8",   "INT64",         "STRING",
        "BOOL",       "INT16",    "COMPLEX64", "INT8",    "FLOAT16",       "FLOAT64",
        "COMPLEX128", "UINT64",   "RESOURCE",  "VARIANT", "UINT32",        "UINT16",
        "INT4",       "BFLOAT16", "INT2",      "UINT4",   "FLOAT8_E4M3FN", "FLOAT8_E5M2"};
    return (size_t)type < sizeof names / sizeof *names ? names[type] : "Unknown type";
}
