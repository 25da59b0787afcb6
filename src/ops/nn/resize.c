// RESIZE_BILINEAR and RESIZE_NEAREST_NEIGHBOR. The second input is the new height and width.

#include "steps/nn/resize.h"
#include "graph/requantize.h"
#include "ops/elementwise/cast.h"
#include "ops/elementwise/quantize.h"

static midge_status prepare_resize(midge_node *node, midge_field align_corners,
                                   midge_field half_pixel_centers) {
    const midge_tensor input = midge_node_input(node, 0);
    midge_tensor size = midge_node_input(node, 1);
    MIDGE_TRY(midge_expect_rank(node, &input, 4));
    MIDGE_TRY(midge_expect_count(node, &size, 2));
    MIDGE_TRY(midge_read_integers(node, &size));

    const int32_t *dims = input.shape.dims;
    const midge_shape shape = {
        4, {dims[0], midge_integer_at(&size, 0), midge_integer_at(&size, 1), dims[3]}};
    if (dims[1] < 1 || dims[2] < 1 || shape.dims[1] < 1 || shape.dims[2] < 1)
        return midge_invalid(node, "cannot resize %p to %p: both need at least one pixel",
                             midge_as_text(&input.shape), midge_as_text(&shape));

    midge_resize_params *params = node->options;
    params->batches = dims[0];
    params->y = (midge_resize_axis){dims[1], shape.dims[1]};
    params->x = (midge_resize_axis){dims[2], shape.dims[2]};
    params->pixel_bytes = (uint32_t)dims[3] * midge_type_size(input.type);
    params->align_corners = midge_option(node, align_corners);
    params->half_pixel_centers = midge_option(node, half_pixel_centers);
    return midge_node_set_output(node, 0, input.type, &shape);
}

static midge_status prepare_nearest(midge_node *node) {
    return prepare_resize(node, TFL_RESIZE_NEAREST_NEIGHBOR_OPTIONS_ALIGN_CORNERS,
                          TFL_RESIZE_NEAREST_NEIGHBOR_OPTIONS_HALF_PIXEL_CENTERS);
}

static midge_status prepare_bilinear(midge_node *node) {
    MIDGE_TRY(prepare_resize(node, TFL_RESIZE_BILINEAR_OPTIONS_ALIGN_CORNERS,
                             TFL_RESIZE_BILINEAR_OPTIONS_HALF_PIXEL_CENTERS));
    const midge_resize_params *params = node->options;
    if (params->align_corners && params->half_pixel_centers)
        return midge_invalid(node, "has both align_corners and half_pixel_centers");
    const midge_tensor input = midge_node_input(node, 0), output = midge_node_output(node, 0);
    return midge_compare_quantization(node, &input, &output);
}

static midge_status lower_resize(midge_node *node, const midge_step_kind *kind) {
    return midge_emit_unary(node, kind, node->options, sizeof(midge_resize_params));
}

static midge_status lower_nearest(midge_node *node) {
    return lower_resize(node, &midge_step_resize_nearest);
}

static midge_status lower_bilinear_f32(midge_node *node) {
    return lower_resize(node, &midge_step_resize_bilinear_f32);
}

static midge_resize_params params_for_float32(const midge_node *node) {
    midge_resize_params params = *(const midge_resize_params *)node->options;
    params.pixel_bytes =
        (uint32_t)midge_node_input_shape(node, 0).dims[3] * (uint32_t)sizeof(float);
    return params;
}

static midge_status lower_resize_quantized(midge_node *node, const midge_step_kind *kind) {
    if (!midge_node_requantizes(node))
        return lower_resize(node, kind);
    const midge_resize_params params = params_for_float32(node);
    return midge_emit_dequantized(node, &midge_step_resize_bilinear_f32, &params, sizeof params);
}

static midge_status lower_bilinear_q8(midge_node *node) {
    const bool is_signed = midge_node_input_type(node, 0) == MIDGE_INT8;
    return lower_resize_quantized(node, is_signed ? &midge_step_resize_bilinear_i8
                                                  : &midge_step_resize_bilinear_u8);
}

static midge_status lower_bilinear_q16(midge_node *node) {
    return lower_resize_quantized(node, &midge_step_resize_bilinear_i16);
}

static midge_status lower_bilinear_f16(midge_node *node) {
    const midge_resize_params params = params_for_float32(node);
    return midge_emit_in_float32(node, &midge_step_resize_bilinear_f32, &params, sizeof params);
}

static const midge_op_def nearest = {TFL_OP_RESIZE_NEAREST_NEIGHBOR,
                                     {2, 2, 1},
                                     .options_size = sizeof(midge_resize_params),
                                     .prepare = prepare_nearest,
                                     .copied_inputs = MIDGE_COPIES(0)};
static const midge_op_def bilinear = {TFL_OP_RESIZE_BILINEAR,
                                      {2, 2, 1},
                                      .options_size = sizeof(midge_resize_params),
                                      .prepare = prepare_bilinear};

const midge_operator midge_op_resize_nearest_neighbor = {&nearest, MIDGE_SET_PLAIN,
                                                         .lower = lower_nearest};
const midge_operator midge_op_resize_bilinear_f32 = {&bilinear, MIDGE_SET_F32,
                                                     .lower = lower_bilinear_f32};
const midge_operator midge_op_resize_bilinear_q8 = {&bilinear, MIDGE_SET_Q8,
                                                    .lower = lower_bilinear_q8};
const midge_operator midge_op_resize_bilinear_q16 = {&bilinear, MIDGE_SET_Q16,
                                                     .lower = lower_bilinear_q16};
const midge_operator midge_op_resize_bilinear_f16 = {&bilinear, MIDGE_SET_F16,
                                                     .lower = lower_bilinear_f16};
