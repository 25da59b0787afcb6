// MediaPipe's MaxPoolingWithArgmax2D, whose second output says where each maximum was, and
// MaxUnpooling2D, which puts values back in those places.

#include "steps/nn/argmax_pool.h"
#include "ops/nn/window.h"

enum { PADDING, STRIDE_X, STRIDE_Y, TAPS_X, TAPS_Y, ACTIVATION, FIELD_COUNT };

// Indices are float32, which holds integers exactly only up to 2^24.
enum { MAX_TAPS = 1 << 24 };

// Fills in the node's window from the option `fields`, for images of this shape.
static midge_status place_pool_window(midge_node *node, const int32_t *fields,
                                      const midge_shape *images) {
    midge_pool_params *params = node->options;
    midge_window *window = &params->window;
    params->pooling = MIDGE_POOL_MAX;
    params->channels = images->dims[3];
    window->batches = images->dims[0];
    window->y =
        (midge_window_axis){.taps = fields[TAPS_Y], .stride = fields[STRIDE_Y], .dilation = 1};
    window->x =
        (midge_window_axis){.taps = fields[TAPS_X], .stride = fields[STRIDE_X], .dilation = 1};
    MIDGE_TRY(midge_place_axis(node, fields[PADDING], images->dims[1], &window->y));
    MIDGE_TRY(midge_place_axis(node, fields[PADDING], images->dims[2], &window->x));
    if ((int64_t)window->y.taps * window->x.taps > MAX_TAPS)
        return midge_unsupported(node, "has a window of %d by %d, and the limit is %d pixels",
                                 (int)window->y.taps, (int)window->x.taps, MAX_TAPS);
    return midge_activation_range(node, fields[ACTIVATION], &params->output.f32);
}

static midge_status prepare_argmax_pool(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    int32_t fields[FIELD_COUNT] = {0};
    MIDGE_TRY(midge_read_mediapipe_options(node, FIELD_COUNT, fields));
    MIDGE_TRY(midge_expect_rank(node, &input, 4));
    MIDGE_TRY(place_pool_window(node, fields, &input.shape));

    const midge_window *window = &((const midge_pool_params *)node->options)->window;
    const midge_shape shape = {
        4, {window->batches, window->y.output, window->x.output, input.shape.dims[3]}};
    MIDGE_TRY(midge_node_set_output(node, 0, MIDGE_FLOAT32, &shape));
    return midge_node_set_output(node, 1, MIDGE_FLOAT32, &shape);
}

static midge_status prepare_unpool(midge_node *node) {
    const midge_tensor input = midge_node_input(node, 0);
    const midge_tensor indices = midge_node_input(node, 1);
    int32_t fields[FIELD_COUNT] = {0};
    MIDGE_TRY(midge_read_mediapipe_options(node, FIELD_COUNT, fields));
    MIDGE_TRY(midge_expect_rank(node, &input, 4));
    MIDGE_TRY(midge_expect_type(node, &indices, MIDGE_FLOAT32));
    MIDGE_TRY(midge_expect_shape(node, &indices, &input.shape));
    if (fields[STRIDE_Y] != fields[TAPS_Y] || fields[STRIDE_X] != fields[TAPS_X])
        return midge_unsupported(node, "has strides that differ from the size of its window");
    if (fields[ACTIVATION] != TFL_ACTIVATION_NONE)
        return midge_unsupported(node, "has a fused activation, expected NONE");

    midge_shape shape = input.shape;
    shape.dims[1] = midge_saturate((int64_t)shape.dims[1] * fields[TAPS_Y]);
    shape.dims[2] = midge_saturate((int64_t)shape.dims[2] * fields[TAPS_X]);
    MIDGE_TRY(place_pool_window(node, fields, &shape));
    return midge_node_set_output(node, 0, MIDGE_FLOAT32, &shape);
}

static midge_status emit_argmax_pool(midge_node *node, const midge_step_kind *kind,
                                     midge_operand indices) {
    const midge_operand operands[] = {midge_input_operand(node, 0), midge_output_operand(node, 0),
                                      indices};
    return midge_emit(node, kind, node->options, sizeof(midge_pool_params), operands);
}

static midge_status lower_pool(midge_node *node) {
    return emit_argmax_pool(node, &midge_step_argmax_pool, midge_output_operand(node, 1));
}

static midge_status lower_unpool(midge_node *node) {
    return emit_argmax_pool(node, &midge_step_unpool, midge_input_operand(node, 1));
}

// Limits of MaxPoolingWithArgmax2D: The indices are MediaPipe's, which are floats that count along
// the rows of a window. XNNPACK puts the bits of integers in their place. A window has at most 2^24
// pixels.
static const midge_op_def argmax_pool = {TFL_OP_CUSTOM,
                                         {1, 1, 2},
                                         .is_costly = true,
                                         .options_size = sizeof(midge_pool_params),
                                         .custom_name = "MaxPoolingWithArgmax2D",
                                         .prepare = prepare_argmax_pool};

// Limits of MaxUnpooling2D: The strides equal the window, and there is no activation. The indices
// are those of MaxPoolingWithArgmax2D, and one that is out of range fails the run.
static const midge_op_def unpool = {TFL_OP_CUSTOM,
                                    {2, 2, 1},
                                    .options_size = sizeof(midge_pool_params),
                                    .custom_name = "MaxUnpooling2D",
                                    .prepare = prepare_unpool};

const midge_operator midge_op_max_pooling_with_argmax_2d = {&argmax_pool, MIDGE_SET_F32,
                                                            .lower = lower_pool};
const midge_operator midge_op_max_unpooling_2d = {&unpool, MIDGE_SET_F32, .lower = lower_unpool};
