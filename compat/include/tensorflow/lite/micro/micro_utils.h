// Counting elements, and quantising real numbers. Ties round away from zero, and results saturate.

#ifndef TENSORFLOW_LITE_MICRO_MICRO_UTILS_H_
#define TENSORFLOW_LITE_MICRO_MICRO_UTILS_H_

#include "tensorflow/lite/kernels/internal/quantization_util.h"
#include "tensorflow/lite/kernels/kernel_util.h"
#include "tensorflow/lite/micro/standard_headers.h"
#include "tensorflow/lite/micro/types.h"

namespace midge_micro {

// Calls visit(element, channel) for each element of an array with `channels` along one axis, where
// `run` consecutive elements belong to the same channel.
template <typename Visit>
void ForEachChannelElement(int count, int channels, int run, Visit visit) {
    for (int i = 0; i < count; i++)
        visit(i, i / run % channels);
}

} // namespace midge_micro

namespace tflite {

inline int ElementCount(const TfLiteIntArray &dims) {
    return static_cast<int>(NumElements(&dims));
}

inline size_t EvalTensorBytes(const TfLiteEvalTensor *tensor) {
    return midge_micro::BytesOf(tensor->type, tensor->dims);
}

constexpr int Max(int a, int b) {
    return a < b ? b : a;
}

inline int QMaxFromTfLiteType(TfLiteType type) {
    return type == kTfLiteInt4 ? 7 : INT8_MAX;
}

inline int QMinFromTfLiteType(TfLiteType type) {
    return -QMaxFromTfLiteType(type) - 1;
}

template <typename T> T FloatToQuantizedType(float value, float scale, int zero_point) {
    return SafeCast<T>(static_cast<double>(roundf(value / scale)) + zero_point);
}

// Never gives the type's lowest value, so that the range is the same on both sides of 0.
template <typename T> T FloatToSymmetricQuantizedType(float value, float scale) {
    const T quantized = FloatToQuantizedType<T>(value, scale, 0);
    return static_cast<T>(quantized + (quantized == internal::Lowest<T>()));
}

template <typename T>
void Quantize(const float *values, T *quantized, int count, float scale, int zero_point) {
    for (int i = 0; i < count; i++)
        quantized[i] = FloatToQuantizedType<T>(values[i], scale, zero_point);
}

template <typename T>
void AsymmetricQuantize(const float *values, T *quantized, int count, float scale,
                        int zero_point = 0) {
    Quantize(values, quantized, count, scale, zero_point);
}

template <typename T>
void SymmetricQuantize(const float *values, T *quantized, int count, float scale) {
    for (int i = 0; i < count; i++)
        quantized[i] = FloatToSymmetricQuantizedType<T>(values[i], scale);
}

// The channels are along the first axis if `axis` is 0, and otherwise along the last.
template <typename T>
void SymmetricPerChannelQuantize(const float *values, T *quantized, int count, int channels,
                                 const float *scales, size_t axis = 0) {
    midge_micro::ForEachChannelElement(
        count, channels, axis ? 1 : count / channels, [&](int i, int channel) {
            quantized[i] = FloatToSymmetricQuantizedType<T>(values[i], scales[channel]);
        });
}

// Chooses each channel's scale so that its largest magnitude becomes the type's highest value.
inline void SignedSymmetricPerChannelQuantize(const float *values, const TfLiteIntArray *dims,
                                              int axis, int8_t *quantized, float *scales,
                                              TfLiteType type = kTfLiteNoType) {
    const int count = ElementCount(*dims), channels = dims->data[axis];
    const auto run = static_cast<int>(NumElements(dims->data + axis + 1, dims->size - axis - 1));
    const auto highest = static_cast<float>(QMaxFromTfLiteType(type));
    for (int channel = 0; channel < channels; channel++)
        scales[channel] = 0;
    midge_micro::ForEachChannelElement(count, channels, run, [&](int i, int channel) {
        scales[channel] = fmaxf(scales[channel], fabsf(values[i]) / highest);
    });
    midge_micro::ForEachChannelElement(count, channels, run, [&](int i, int channel) {
        quantized[i] = FloatToSymmetricQuantizedType<int8_t>(values[i], scales[channel]);
    });
}

template <typename T>
void Dequantize(const T *quantized, int count, float scale, int zero_point, float *values) {
    for (int i = 0; i < count; i++)
        values[i] = static_cast<float>(quantized[i] - zero_point) * scale;
}

} // namespace tflite

#endif
