#include "steps/nn/resize.h"

#include <math.h>
#include <string.h>

#include "numeric/round.h"

// The input pixels around an output pixel, as corners[y][x].
typedef struct {
    const void *corners[2][2];
    midge_sample y;
    midge_sample x;
} cell;

typedef void blender(const cell *around, size_t pixel_bytes, void *output);

// Returns the distance between outputs, in input pixels, as the fraction input / output.
static midge_resize_axis spacing(const midge_resize_params *params, midge_resize_axis axis) {
    if (params->align_corners && axis.output > 1)
        return (midge_resize_axis){axis.input - 1, axis.output - 1};
    return axis;
}

static float real_position(const midge_resize_params *params, midge_resize_axis axis,
                           int32_t output) {
    const midge_resize_axis ratio = spacing(params, axis);
    const float centre = (float)output + (params->half_pixel_centers ? 0.5f : 0.0f);
    return centre * ((float)ratio.input / (float)ratio.output);
}

static int32_t inside(midge_resize_axis axis, int64_t index) {
    return (int32_t)(index < 0 ? 0 : MIDGE_MIN(index, axis.input - 1));
}

midge_sample midge_sample_nearest(const midge_resize_params *params, midge_resize_axis axis,
                                  int32_t output) {
    const float position = real_position(params, axis, output);
    const int32_t index =
        inside(axis, (int64_t)(params->align_corners ? midge_roundf(position) : position));
    return (midge_sample){.lower = index, .upper = index};
}

midge_sample midge_sample_real(const midge_resize_params *params, midge_resize_axis axis,
                               int32_t output) {
    const float position =
        real_position(params, axis, output) - (params->half_pixel_centers ? 0.5f : 0.0f);
    const int32_t lower = inside(axis, (int64_t)position);
    return (midge_sample){
        lower, inside(axis, (int64_t)ceilf(position)), {.real = position - (float)lower}};
}

// The position is an exact fraction, so no error grows along the axis. The weight is rounded to
// `bits` bits. Ties go down, as in TensorFlow Lite.
static midge_sample sample_exactly(const midge_resize_params *params, midge_resize_axis axis,
                                   int32_t output, int bits) {
    const midge_resize_axis ratio = spacing(params, axis);
    const int64_t half = params->half_pixel_centers;
    const int64_t denominator = 2 * (int64_t)ratio.output;
    const int64_t numerator =
        MIDGE_MAX((2 * (int64_t)output + half) * ratio.input - half * ratio.output, 0);
    const int64_t whole = numerator / denominator, rest = numerator % denominator;
    const int32_t lower = inside(axis, whole), upper = inside(axis, whole + (rest > 0));
    const int64_t weight = ((rest << bits) + ratio.output - 1) / denominator;
    return (midge_sample){lower, upper, {.fixed = upper > lower ? (int32_t)weight : 0}};
}

midge_sample midge_sample_i8(const midge_resize_params *params, midge_resize_axis axis,
                             int32_t output) {
    return sample_exactly(params, axis, output, MIDGE_SAMPLE_BITS);
}

midge_sample midge_sample_i16(const midge_resize_params *params, midge_resize_axis axis,
                              int32_t output) {
    return sample_exactly(params, axis, output, MIDGE_FINE_SAMPLE_BITS);
}

// uint8 uses float32 positions, except on long axes, where their error could change a result by
// more than 1.
midge_sample midge_sample_u8(const midge_resize_params *params, midge_resize_axis axis,
                             int32_t output) {
    enum { LONGEST_IN_FLOAT32 = 1 << 13 };
    if (axis.input <= LONGEST_IN_FLOAT32)
        return midge_sample_real(params, axis, output);
    const midge_sample exact = sample_exactly(params, axis, output, MIDGE_FINE_SAMPLE_BITS);
    return (midge_sample){exact.lower,
                          exact.upper,
                          {.real = (float)exact.weight.fixed / (float)MIDGE_FINE_SAMPLE_ONE}};
}

static void blend_nearest(const cell *around, size_t pixel_bytes, void *output) {
    memcpy(output, around->corners[0][0], pixel_bytes);
}

// The order of these operations decides how uint8 rounds.
static float interpolate(const cell *around, float top_left, float top_right, float bottom_left,
                         float bottom_right) {
    const float down = around->y.weight.real;
    const float right = around->x.weight.real;
    return top_left * (1.0f - down) * (1.0f - right) + bottom_left * down * (1.0f - right) +
           top_right * (1.0f - down) * right + bottom_right * down * right;
}

static void blend_f32(const cell *around, size_t pixel_bytes, void *output) {
    const float *top_left = around->corners[0][0], *top_right = around->corners[0][1];
    const float *bottom_left = around->corners[1][0], *bottom_right = around->corners[1][1];
    const cell positive = {.y = midge_with_positive_weights(around->y),
                           .x = midge_with_positive_weights(around->x)};
    for (size_t i = 0; i < pixel_bytes / sizeof(float); i++) {
        const float sum =
            interpolate(around, top_left[i], top_right[i], bottom_left[i], bottom_right[i]);
        ((float *)output)[i] = isfinite(sum) ? sum
                                             : interpolate(&positive, top_left[i], top_right[i],
                                                           bottom_left[i], bottom_right[i]);
    }
}

static void blend_u8(const cell *around, size_t pixel_bytes, void *output) {
    const uint8_t *top_left = around->corners[0][0], *top_right = around->corners[0][1];
    const uint8_t *bottom_left = around->corners[1][0], *bottom_right = around->corners[1][1];
    for (size_t i = 0; i < pixel_bytes; i++) {
        const float rounded_up =
            interpolate(around, top_left[i], top_right[i], bottom_left[i], bottom_right[i]) + 0.5f;
        ((uint8_t *)output)[i] = (uint8_t)midge_clamp((int32_t)rounded_up, 0, UINT8_MAX);
    }
}

static void blend_i8(const cell *around, size_t pixel_bytes, void *output) {
    const int8_t *top_left = around->corners[0][0], *top_right = around->corners[0][1];
    const int8_t *bottom_left = around->corners[1][0], *bottom_right = around->corners[1][1];
    const int32_t down = around->y.weight.fixed;
    const int32_t right = around->x.weight.fixed;
    const int32_t one = MIDGE_SAMPLE_ONE * MIDGE_SAMPLE_ONE;
    for (size_t i = 0; i < pixel_bytes; i++) {
        const int32_t top = top_left[i] * (MIDGE_SAMPLE_ONE - right) + top_right[i] * right;
        const int32_t bottom =
            bottom_left[i] * (MIDGE_SAMPLE_ONE - right) + bottom_right[i] * right;
        const int32_t value = top * (MIDGE_SAMPLE_ONE - down) + bottom * down;
        ((int8_t *)output)[i] = (int8_t)((value + (value < 0 ? -one : one) / 2) / one);
    }
}

// Like blend_i8, but the sum needs 64 bits, which are slow on a microcontroller.
static void blend_i16(const cell *around, size_t pixel_bytes, void *output) {
    const int16_t *top_left = around->corners[0][0], *top_right = around->corners[0][1];
    const int16_t *bottom_left = around->corners[1][0], *bottom_right = around->corners[1][1];
    const int64_t down = around->y.weight.fixed;
    const int64_t right = around->x.weight.fixed;
    const int64_t one = (int64_t)MIDGE_FINE_SAMPLE_ONE * MIDGE_FINE_SAMPLE_ONE;
    for (size_t i = 0; i < pixel_bytes / sizeof(int16_t); i++) {
        const int64_t top = top_left[i] * (MIDGE_FINE_SAMPLE_ONE - right) + top_right[i] * right;
        const int64_t bottom =
            bottom_left[i] * (MIDGE_FINE_SAMPLE_ONE - right) + bottom_right[i] * right;
        const int64_t value = top * (MIDGE_FINE_SAMPLE_ONE - down) + bottom * down;
        ((int16_t *)output)[i] = (int16_t)((value + (value < 0 ? -one : one) / 2) / one);
    }
}

static MIDGE_ALWAYS_INLINE midge_status resize(const midge_call *call, midge_sampler *sample_at,
                                               blender *blend) {
    const midge_resize_params params = *(const midge_resize_params *)call->params;
    const size_t row_bytes = (size_t)params.x.input * params.pixel_bytes;
    const uint8_t *image = midge_call_operand(call, 0);
    uint8_t *output = midge_call_operand(call, 1);

    for (int32_t batch = 0; batch < params.batches; batch++) {
        for (int32_t y = 0; y < params.y.output; y++) {
            cell around = {.y = sample_at(&params, params.y, y)};
            const uint8_t *rows[2] = {image + (size_t)around.y.lower * row_bytes,
                                      image + (size_t)around.y.upper * row_bytes};
            for (int32_t x = 0; x < params.x.output; x++, output += params.pixel_bytes) {
                around.x = sample_at(&params, params.x, x);
                for (int row = 0; row < 2; row++) {
                    around.corners[row][0] =
                        rows[row] + (size_t)around.x.lower * params.pixel_bytes;
                    around.corners[row][1] =
                        rows[row] + (size_t)around.x.upper * params.pixel_bytes;
                }
                blend(&around, params.pixel_bytes, output);
            }
        }
        image += (size_t)params.y.input * row_bytes;
    }
    return MIDGE_OK;
}

static midge_status run_nearest(const midge_call *call) {
    return resize(call, midge_sample_nearest, blend_nearest);
}

static midge_status run_bilinear_f32(const midge_call *call) {
    return resize(call, midge_sample_real, blend_f32);
}

static midge_status run_bilinear_u8(const midge_call *call) {
    return resize(call, midge_sample_u8, blend_u8);
}

static midge_status run_bilinear_i8(const midge_call *call) {
    return resize(call, midge_sample_i8, blend_i8);
}

static midge_status run_bilinear_i16(const midge_call *call) {
    return resize(call, midge_sample_i16, blend_i16);
}

const midge_step_kind midge_step_resize_nearest = {
    .run = run_nearest, .name = "resize_nearest", .operand_count = 2};
const midge_step_kind midge_step_resize_bilinear_f32 = {
    .run = run_bilinear_f32, .name = "resize_bilinear_f32", .operand_count = 2};
const midge_step_kind midge_step_resize_bilinear_u8 = {
    .run = run_bilinear_u8, .name = "resize_bilinear_u8", .operand_count = 2};
const midge_step_kind midge_step_resize_bilinear_i8 = {
    .run = run_bilinear_i8, .name = "resize_bilinear_i8", .operand_count = 2};
const midge_step_kind midge_step_resize_bilinear_i16 = {
    .run = run_bilinear_i16, .name = "resize_bilinear_i16", .operand_count = 2};
