// The parameters of a convolution or a pool, as custom operators hand them to their own loops.

#ifndef TENSORFLOW_LITE_KERNELS_INTERNAL_TYPES_H_
#define TENSORFLOW_LITE_KERNELS_INTERNAL_TYPES_H_

#include "tensorflow/lite/kernels/internal/runtime_shape.h"

namespace tflite {

enum class PaddingType : uint8_t { kNone, kSame, kValid };

struct PaddingValues {
    int16_t width;
    int16_t height;
    int16_t width_offset; // 1 if the far edge has one more column of padding than the near one.
    int16_t height_offset;
};

struct ConvParams {
    PaddingType padding_type;
    PaddingValues padding_values;
    int16_t stride_width;
    int16_t stride_height;
    int16_t dilation_width_factor;
    int16_t dilation_height_factor;
    int32_t input_offset;
    int32_t weights_offset;
    int32_t output_offset;
    int32_t output_multiplier;
    int output_shift;
    int32_t quantized_activation_min;
    int32_t quantized_activation_max;
    float float_activation_min;
    float float_activation_max;
};

struct PoolParams {
    PaddingType padding_type;
    PaddingValues padding_values;
    int stride_height;
    int stride_width;
    int filter_height;
    int filter_width;
    int32_t quantized_activation_min;
    int32_t quantized_activation_max;
    float float_activation_min;
    float float_activation_max;
};

} // namespace tflite

#endif
