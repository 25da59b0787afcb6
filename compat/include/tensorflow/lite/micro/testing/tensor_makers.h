// Makes a TfLiteTensor that points to a test's own arrays. An array of dims, scales or zero points
// starts with the number of its items.

#ifndef TENSORFLOW_LITE_MICRO_TESTING_TENSOR_MAKERS_H_
#define TENSORFLOW_LITE_MICRO_TESTING_TENSOR_MAKERS_H_

#include "tensorflow/lite/kernels/internal/tensor_ctypes.h"
#include "tensorflow/lite/micro/micro_utils.h"
#include "tensorflow/lite/portable_type_to_tflitetype.h"

namespace tflite {
namespace testing {

// Arrays ------------------------------------------------------------------------------------------

inline TfLiteIntArray *IntArrayFromInts(const int *items) {
    return reinterpret_cast<TfLiteIntArray *>(const_cast<int *>(items));
}

// Rewrites the first item as an int, so the array must be writable. A second call changes nothing:
// an int count, read as a float, is below 1.
inline TfLiteFloatArray *FloatArrayFromFloats(const float *items) {
    float *array = const_cast<float *>(items);
    if (array[0] >= 1) {
        const int count = static_cast<int>(array[0]);
        memcpy(array, &count, sizeof count);
    }
    return reinterpret_cast<TfLiteFloatArray *>(array);
}

// Packs `count` values, one in each byte, two to a byte, and clears the bytes that this frees.
inline void PackInt4ValuesDenselyInPlace(uint8_t *bytes, int count) {
    const auto nibble = [=](int i) { return i < count ? bytes[i] & 0xF : 0; };
    for (int i = 0; i < count; i++)
        bytes[i] = static_cast<uint8_t>(nibble(2 * i) | nibble(2 * i + 1) << 4);
}

// Scales ------------------------------------------------------------------------------------------

template <typename T> float ScaleFromMinMax(float low, float high) {
    return (high - low) /
           static_cast<float>(static_cast<double>(internal::Highest<T>()) - internal::Lowest<T>());
}

template <typename T> int ZeroPointFromMinMax(float low, float high) {
    const auto steps = static_cast<int>(roundf(low / ScaleFromMinMax<T>(low, high)));
    return static_cast<int>(internal::Lowest<T>()) - steps;
}

template <typename T> float SymmetricScaleFromMinMax(float low, float high) {
    const float magnitude = fmaxf(fabsf(low), fabsf(high));
    return magnitude > 0 ? magnitude / (ldexpf(1, 8 * sizeof(T) - 1) - 1) : 1;
}

// Tensors -----------------------------------------------------------------------------------------

// By default the type is T's. Data of the type kTfLiteInt4 is packed in place.
template <typename T>
TfLiteTensor CreateTensor(const T *data, TfLiteIntArray *dims, bool is_variable = false,
                          TfLiteType type = kTfLiteNoType) {
    TfLiteTensor tensor = TfLiteTensor();
    tensor.type = type == kTfLiteNoType ? typeToTfLiteType<T>() : type;
    tensor.data.data = const_cast<T *>(data);
    tensor.dims = dims;
    tensor.bytes = midge_micro::BytesOf(tensor.type, dims);
    tensor.is_variable = is_variable;
    if (type == kTfLiteInt4)
        PackInt4ValuesDenselyInPlace(tensor.data.uint8, ElementCount(*dims));
    return tensor;
}

inline TfLiteTensor CreateFloatTensor(const float *data, TfLiteIntArray *dims,
                                      bool is_variable = false) {
    return CreateTensor(data, dims, is_variable);
}

inline TfLiteTensor CreateBoolTensor(const bool *data, TfLiteIntArray *dims,
                                     bool is_variable = false) {
    return CreateTensor(data, dims, is_variable);
}

inline TfLiteTensor CreateInt32Tensor(const int32_t *data, TfLiteIntArray *dims,
                                      bool is_variable = false) {
    return CreateTensor(data, dims, is_variable);
}

inline void PopulateFloatTensor(TfLiteTensor *tensor, const float *begin, const float *end) {
    memcpy(tensor->data.f, begin, static_cast<size_t>(end - begin) * sizeof *begin);
}

// With one scale ----------------------------------------------------------------------------------

template <typename T>
TfLiteTensor CreateQuantizedTensor(const T *data, TfLiteIntArray *dims, float scale,
                                   int zero_point = 0, bool is_variable = false,
                                   TfLiteType type = kTfLiteNoType) {
    TfLiteTensor tensor = CreateTensor(data, dims, is_variable, type);
    tensor.params = {scale, zero_point};
    tensor.quantization.type = kTfLiteAffineQuantization;
    return tensor;
}

// This form, and the others that take both floats and `quantized`, fill `quantized`.
template <typename T>
TfLiteTensor CreateQuantizedTensor(const float *values, T *quantized, TfLiteIntArray *dims,
                                   float scale, int zero_point, bool is_variable = false,
                                   TfLiteType type = kTfLiteNoType) {
    Quantize(values, quantized, ElementCount(*dims), scale, zero_point);
    return CreateQuantizedTensor(quantized, dims, scale, zero_point, is_variable, type);
}

template <typename T>
TfLiteTensor CreateQuantizedBiasTensor(const float *values, T *quantized, TfLiteIntArray *dims,
                                       float input_scale, float weights_scale,
                                       bool is_variable = false) {
    SymmetricQuantize(values, quantized, ElementCount(*dims), input_scale * weights_scale);
    return CreateQuantizedTensor(quantized, dims, input_scale * weights_scale, 0, is_variable);
}

// With a scale for each channel along `axis`. These fill `affine`, and point the tensor to it
// ------

template <typename T>
TfLiteTensor CreatePerChannelQuantizedTensor(const T *data, TfLiteIntArray *dims,
                                             TfLiteFloatArray *scales, TfLiteIntArray *zero_points,
                                             TfLiteAffineQuantization *affine, int axis,
                                             bool is_variable = false,
                                             TfLiteType type = kTfLiteNoType) {
    *affine = {scales, zero_points, axis};
    TfLiteTensor tensor = CreateTensor(data, dims, is_variable, type);
    tensor.quantization = {kTfLiteAffineQuantization, affine};
    return tensor;
}

// Takes scales that are in place from scales[1] on. Writes the two counts, and zero points of 0.
template <typename T>
TfLiteTensor WithSymmetricScales(const T *data, TfLiteIntArray *dims, float *scales,
                                 int *zero_points, TfLiteAffineQuantization *affine, int axis,
                                 bool is_variable, TfLiteType type) {
    const int channels = zero_points[0] = dims->data[axis];
    scales[0] = static_cast<float>(channels);
    memset(zero_points + 1, 0, static_cast<size_t>(channels) * sizeof *zero_points);
    return CreatePerChannelQuantizedTensor(data, dims, FloatArrayFromFloats(scales),
                                           IntArrayFromInts(zero_points), affine, axis, is_variable,
                                           type);
}

// Chooses the scales.
inline TfLiteTensor CreateSymmetricPerChannelQuantizedTensor(const float *values, int8_t *quantized,
                                                             TfLiteIntArray *dims, float *scales,
                                                             int *zero_points,
                                                             TfLiteAffineQuantization *affine,
                                                             int axis, bool is_variable = false,
                                                             TfLiteType type = kTfLiteNoType) {
    SignedSymmetricPerChannelQuantize(values, dims, axis, quantized, scales + 1, type);
    return WithSymmetricScales(quantized, dims, scales, zero_points, affine, axis, is_variable,
                               type);
}

inline TfLiteTensor CreateSymmetricPerChannelQuantizedTensorWithoutScaleEstimation(
    const float *values, int8_t *quantized, TfLiteIntArray *dims, float *scales, int *zero_points,
    TfLiteAffineQuantization *affine, int axis, bool is_variable, TfLiteType type) {
    SymmetricPerChannelQuantize(values, quantized, ElementCount(*dims), dims->data[axis],
                                scales + 1, static_cast<size_t>(axis));
    return WithSymmetricScales(quantized, dims, scales, zero_points, affine, axis, is_variable,
                               type);
}

// A bias's scales are the input's times those of the weights.
template <typename T>
TfLiteTensor CreatePerChannelQuantizedBiasTensor(
    const T *data, TfLiteIntArray *dims, float input_scale, const TfLiteFloatArray *weight_scales,
    TfLiteFloatArray *scales, TfLiteIntArray *zero_points, TfLiteAffineQuantization *affine,
    int axis, bool is_variable = false, TfLiteType type = kTfLiteNoType) {
    for (int i = 0; i < dims->data[axis]; i++)
        scales->data[i] = input_scale * weight_scales->data[i];
    return WithSymmetricScales(data, dims, reinterpret_cast<float *>(scales), &zero_points->size,
                               affine, axis, is_variable, type);
}

// Here `weight_scales` does not start with a count.
template <typename T>
TfLiteTensor CreatePerChannelQuantizedBiasTensor(const float *values, T *quantized,
                                                 TfLiteIntArray *dims, float input_scale,
                                                 const float *weight_scales, float *scales,
                                                 int *zero_points, TfLiteAffineQuantization *affine,
                                                 int axis, bool is_variable = false) {
    for (int i = 0; i < dims->data[axis]; i++)
        scales[1 + i] = input_scale * weight_scales[i];
    SymmetricPerChannelQuantize(values, quantized, ElementCount(*dims), dims->data[axis],
                                scales + 1);
    return WithSymmetricScales(quantized, dims, scales, zero_points, affine, axis, is_variable,
                               kTfLiteNoType);
}

} // namespace testing
} // namespace tflite

#endif
