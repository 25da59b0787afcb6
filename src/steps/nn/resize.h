// Reference steps that resize NHWC images.

#ifndef MIDGE_STEPS_NN_RESIZE_H
#define MIDGE_STEPS_NN_RESIZE_H

#include "numeric/sample.h"
#include "steps/step.h"

typedef struct midge_resize_axis {
    int32_t input; // The input's and the output's size on this axis, both at least 1.
    int32_t output;
} midge_resize_axis;

typedef struct midge_resize_params {
    int32_t batches;
    midge_resize_axis y;
    midge_resize_axis x;
    uint32_t pixel_bytes;
    bool align_corners;
    bool half_pixel_centers;
} midge_resize_params;

// Maps an output position on one axis to the inputs on either side of it, and their weight.
typedef midge_sample midge_sampler(const midge_resize_params *params, midge_resize_axis axis,
                                   int32_t output);
midge_sampler midge_sample_nearest, midge_sample_real, midge_sample_u8, midge_sample_i8,
    midge_sample_i16;

// Operands: input, output. As in TensorFlow Lite, uint8 is interpolated in floating point and
// the signed types in fixed point.
extern const midge_step_kind midge_step_resize_nearest;
extern const midge_step_kind midge_step_resize_bilinear_f32;
extern const midge_step_kind midge_step_resize_bilinear_u8;
extern const midge_step_kind midge_step_resize_bilinear_i8;
extern const midge_step_kind midge_step_resize_bilinear_i16;

#endif
