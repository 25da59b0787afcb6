// The TfLiteType of a C++ type.

#ifndef TENSORFLOW_LITE_PORTABLE_TYPE_TO_TFLITETYPE_H_
#define TENSORFLOW_LITE_PORTABLE_TYPE_TO_TFLITETYPE_H_

#include "tensorflow/lite/c/common.h"

namespace tflite {

template <typename T> constexpr TfLiteType typeToTfLiteType() {
    return kTfLiteNoType;
}

#define MIDGE_MATCH_TYPE(T, type)                                                                  \
    template <> constexpr TfLiteType typeToTfLiteType<T>() {                                       \
        return type;                                                                               \
    }
MIDGE_MATCH_TYPE(bool, kTfLiteBool)
MIDGE_MATCH_TYPE(int8_t, kTfLiteInt8)
MIDGE_MATCH_TYPE(uint8_t, kTfLiteUInt8)
MIDGE_MATCH_TYPE(int16_t, kTfLiteInt16)
MIDGE_MATCH_TYPE(uint16_t, kTfLiteUInt16)
MIDGE_MATCH_TYPE(int32_t, kTfLiteInt32)
MIDGE_MATCH_TYPE(uint32_t, kTfLiteUInt32)
MIDGE_MATCH_TYPE(int64_t, kTfLiteInt64)
MIDGE_MATCH_TYPE(uint64_t, kTfLiteUInt64)
MIDGE_MATCH_TYPE(float, kTfLiteFloat32)
MIDGE_MATCH_TYPE(double, kTfLiteFloat64)
MIDGE_MATCH_TYPE(TfLiteFloat16, kTfLiteFloat16)
MIDGE_MATCH_TYPE(TfLiteBFloat16, kTfLiteBFloat16)

} // namespace tflite

#endif
