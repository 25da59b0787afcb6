// The output size and the padding of a window that slides over an image.

#ifndef TENSORFLOW_LITE_KERNELS_PADDING_H_
#define TENSORFLOW_LITE_KERNELS_PADDING_H_

#include "tensorflow/lite/c/builtin_op_data.h"
#include "tensorflow/lite/kernels/internal/types.h"

namespace tflite {

inline int ComputeOutSize(TfLitePadding padding, int size, int window, int stride,
                          int dilation = 1) {
    if (padding == kTfLitePaddingUnknown || stride == 0)
        return 0;
    const int lost = padding == kTfLitePaddingValid ? (window - 1) * dilation : 0;
    return (size - lost + stride - 1) / stride;
}

// Returns the padding at the near edge. The far edge has `*offset` more.
inline int ComputePaddingWithOffset(int stride, int dilation, int size, int window, int out_size,
                                    int *offset) {
    const int covered = (out_size - 1) * stride + (window - 1) * dilation + 1;
    const int total = covered > size ? covered - size : 0;
    *offset = total % 2;
    return total / 2;
}

inline int ComputePadding(int stride, int dilation, int size, int window, int out_size) {
    int offset;
    return ComputePaddingWithOffset(stride, dilation, size, window, out_size, &offset);
}

inline TfLitePaddingValues ComputePaddingHeightWidth(int stride_height, int stride_width,
                                                     int dilation_height, int dilation_width,
                                                     int height, int width, int window_height,
                                                     int window_width, TfLitePadding padding,
                                                     int *out_height, int *out_width) {
    *out_height = ComputeOutSize(padding, height, window_height, stride_height, dilation_height);
    *out_width = ComputeOutSize(padding, width, window_width, stride_width, dilation_width);
    TfLitePaddingValues values;
    values.height = ComputePaddingWithOffset(stride_height, dilation_height, height, window_height,
                                             *out_height, &values.height_offset);
    values.width = ComputePaddingWithOffset(stride_width, dilation_width, width, window_width,
                                            *out_width, &values.width_offset);
    return values;
}

} // namespace tflite

#endif
