#include "backends/cpu/arrange.h"

#include <stdlib.h>

#include "backends/cpu/computed_weights.h"
#include "backends/cpu/packing.h"
#include "backends/cpu/tiling.h"
#include "backends/cpu/winograd.h"
#include "ops/movement/pad.h"
#include "ops/nn/weighted.h"
#include "steps/cpu/tile.h"

// Limits for the rewrites that multiply a size by a stride.
enum { MAX_STRIDE = 256, MAX_COLUMNS = 1 << 24 };
enum { MAX_CHANNELS = 1 << 24 }; // Keeps the size in bytes of a tile's pixel within 32 bits.

// The node as a convolution -----------------------------------------------------------------------

static bool read_matmul(const midge_matmul_options *options, midge_arrangement *layer) {
    midge_fully_connected shape = options->shape;
    for (int32_t i = 0; i < options->batches.rank; i++) {
        const midge_axis *batch = &options->batches.axes[i];
        if (batch->extent > 1 && batch->strides[MIDGE_LAYER_WEIGHTS])
            return false;
        shape.rows *= batch->extent;
    }
    layer->params.shape = midge_as_convolution(&shape);
    if (!options->transposes_weights) {
        layer->params.shape.channel_stride = 1;
        layer->input_stride = shape.outputs;
    }
    // The step that quantises a hybrid input reads the node's own tensor.
    return !options->transposes_input || options->weighted.scheme != MIDGE_SCHEME_HYBRID;
}

static bool read_shape(const midge_node *node, midge_arrangement *layer) {
    const midge_geometry geometry = (midge_geometry)midge_weighted_of(node)->geometry;
    midge_convolution *shape = &layer->params.shape;
    layer->input_stride = 1;
    if (geometry == MIDGE_GEOMETRY_CONVOLUTION)
        *shape = ((const midge_convolution_options *)node->options)->shape;
    else if (geometry == MIDGE_GEOMETRY_FULLY_CONNECTED)
        *shape =
            midge_as_convolution(&((const midge_fully_connected_options *)node->options)->shape);
    else if (geometry != MIDGE_GEOMETRY_MATMUL || !read_matmul(node->options, layer))
        return false;
    const midge_window *window = &shape->window;
    layer->channels = shape->output_channels;
    layer->channel_stride = shape->channel_stride;
    layer->y = (midge_tap_map){0, 1, 0, window->y.taps, shape->tap_stride * window->x.taps};
    layer->x = (midge_tap_map){0, 1, 0, window->x.taps, shape->tap_stride};
    return MIDGE_MAX(shape->input_channels, shape->output_channels) <= MAX_CHANNELS;
}

static bool read_numbers(const midge_node *node, midge_arrangement *layer) {
    const midge_weighted *weighted = midge_weighted_of(node);
    midge_tiled_params *params = &layer->params;
    params->epilogue.range = weighted->range;
    if (weighted->scheme == MIDGE_SCHEME_F32)
        return true;
    if (weighted->scheme == MIDGE_SCHEME_HYBRID) {
        params->type = MIDGE_TILED_HYBRID;
        params->epilogue.rescaling = MIDGE_RESCALE_HYBRID;
        return weighted->blocks == 1 && weighted->curve == MIDGE_CURVE_NONE;
    }
    if (weighted->scheme != MIDGE_SCHEME_Q8 && weighted->scheme != MIDGE_SCHEME_Q16)
        return false;
    const midge_weighted_integer integer = midge_weighted_integer_of(node);
    layer->weights_zero_point =
        integer.weights_zero_point + (weighted->types.weights == MIDGE_UINT8 ? INT8_MIN : 0);
    if (weighted->scheme == MIDGE_SCHEME_Q16) {
        params->type = MIDGE_TILED_Q16;
        params->epilogue.rescaling = MIDGE_RESCALE_NONE;
        params->q16_output = integer.output;
        params->has_wide_sums = weighted->is_wide;
        return integer.input_zero_point == 0;
    }
    const midge_weighted_q8 q8 = midge_weighted_q8_of(node);
    params->type = MIDGE_TILED_Q8;
    params->input = q8.input;
    params->epilogue.format = q8.output;
    return !weighted->is_wide;
}

// Rewritings --------------------------------------------------------------------------------------

static bool fuse_pad(const midge_node *node, const midge_node *pad, midge_window *window) {
    const midge_weighted *weighted = midge_weighted_of(node);
    return weighted->geometry == MIDGE_GEOMETRY_CONVOLUTION && !weighted->is_transposed &&
           midge_fuse_pad(pad, window);
}

static void widen_pixels(midge_convolution *shape, int32_t pixels) {
    shape->output_channels = shape->group_outputs = pixels * shape->output_channels;
}

// One axis of a transposed convolution, as an ordinary convolution. The outputs at `phase`, phase +
// stride, phase + 2 * stride and so on all use the same taps. `first` and `end` bound the outputs
// that are wanted, as positions that include the padding.
static midge_window_axis phase_axis(const midge_window_axis *axis, int32_t phase, int32_t first,
                                    int32_t end, midge_tap_map *map) {
    const size_t stride = (size_t)axis->stride;
    const int32_t taps = (int32_t)midge_divide_up((size_t)MIDGE_MAX(axis->taps - phase, 1), stride);
    map->first = phase + (taps - 1) * axis->stride;
    map->step = -axis->stride;
    map->pixel_step = 1;
    const int32_t outputs = (int32_t)midge_divide_up((size_t)MIDGE_MAX(end - first, 0), stride);
    return (midge_window_axis){axis->input, outputs, taps, 1, 1, taps - 1 - first / axis->stride};
}

// Refuses a stride far larger than the filter. Most phases would then have no taps, but would still
// be packed and multiplied as zeros.
static bool suits_phases(const midge_window_axis *axis) {
    enum { MAX_STRIDE_FOR_EACH_TAP = 4 };
    return axis->stride <= MAX_STRIDE &&
           axis->stride <= (int64_t)axis->taps * MAX_STRIDE_FOR_EACH_TAP && axis->padding >= 0 &&
           MIDGE_MAX(axis->padding, axis->output) <= MAX_COLUMNS;
}

// Rewrites a transposed convolution as the ordinary one for a single vertical phase. All the
// horizontal phases are computed together, as extra output channels.
static bool take_phase(midge_arrangement *layer, int32_t phase) {
    midge_convolution *shape = &layer->params.shape;
    const midge_window_axis y = shape->window.y, x = shape->window.x;
    if (!suits_phases(&y) || !suits_phases(&x) || layer->channels > MAX_COLUMNS / MAX_STRIDE)
        return false;
    const int32_t top = (phase + y.stride - y.padding % y.stride) % y.stride;
    const int32_t left = x.padding % x.stride;
    shape->window.y = phase_axis(&y, phase, y.padding + top, y.padding + y.output, &layer->y);
    shape->window.x = phase_axis(&x, 0, x.padding - left, x.padding + x.output, &layer->x);
    widen_pixels(shape, x.stride);
    layer->y.pixel_step = 0;

    midge_placement *placement = &layer->params.placement;
    if (shape->window.y.output == 0)
        return true;
    placement->start = top * placement->kept;
    placement->row_stride *= MIDGE_MIN(y.stride, y.output);
    placement->skipped = left * layer->channels;
    return true;
}

// Kernels are fastest on long rows. If each output pixel reads only its own input pixel, all the
// images are joined into one row. Otherwise, an image that is one pixel wide may be turned into a
// row.
static void lengthen_rows(midge_arrangement *layer) {
    midge_window *window = &layer->params.shape.window;
    const midge_window_axis single = {1, 1, 1, 1, 1, 0};
    if (midge_is_one_to_one(&window->y) && midge_is_one_to_one(&window->x)) {
        const int32_t pixels = (int32_t)midge_window_pixels(window);
        *window = (midge_window){1, single, {pixels, pixels, 1, 1, 1, 0}};
        layer->variant.rows = MIDGE_ROWS_JOINED;
    } else if (midge_is_one_to_one(&window->x) && window->x.input == 1) {
        *window = (midge_window){window->batches, single, window->y};
        const midge_tap_map x = layer->x;
        layer->x = layer->y;
        layer->y = x;
        layer->variant.rows = MIDGE_ROWS_FROM_COLUMNS;
    }
}

static midge_convolution with_pixels_merged(midge_convolution shape, int32_t pixels) {
    midge_window_axis *x = &shape.window.x;
    x->taps += (pixels - 1) * x->stride;
    x->stride *= pixels;
    x->output = (int32_t)midge_divide_up((size_t)x->output, (size_t)pixels);
    widen_pixels(&shape, pixels);
    return shape;
}

// Methods -----------------------------------------------------------------------------------------

// Estimates the vector operations for one image.
static double gemm_cost(const midge_convolution *shape, const midge_product_kernels *products) {
    const midge_runs runs = midge_runs_of(shape, products);
    const double vectors = (double)midge_divide_up((size_t)shape->output_channels, products->lanes);
    // With only one vector of outputs, the loads take longer than the products.
    const double word_cost = MIDGE_MAX(vectors, 1.25);
    return (double)shape->window.y.output * shape->window.x.output *
           ((double)runs.count * runs.words * word_cost + vectors * (2 + products->header_words));
}

// With few output channels, several neighbouring pixels can be *merged* into one with more
// channels. That fills the vectors, at the price of some zero weights. Returns how many pixels to
// merge.
// Windows one pixel wide merge only in 8-bit layers. In a hybrid layer, each pixel may have its own
// scale.
static int32_t pixels_to_merge(const midge_arrangement *layer, double *cost) {
    const midge_convolution *shape = &layer->params.shape;
    const midge_product_kernels *products = midge_layer_products(layer);
    const midge_window_axis *x = &shape->window.x;
    *cost = gemm_cost(shape, products);
    if (x->dilation > 1 || x->stride > MAX_STRIDE || x->taps > MAX_COLUMNS ||
        (int64_t)x->output * x->stride > INT32_MAX / 2 ||
        (x->taps == 1 && layer->params.type != MIDGE_TILED_Q8))
        return 1;
    int32_t best = 1;
    const int32_t most =
        MIDGE_MIN((int32_t)midge_panel_columns(products) / shape->output_channels, x->output);
    for (int32_t pixels = 2; pixels <= most; pixels++) {
        const midge_convolution merged = with_pixels_merged(*shape, pixels);
        const double merged_cost =
            gemm_cost(&merged, products) * (x->output % pixels ? 1.15 : 1.05);
        if (merged_cost < *cost) {
            *cost = merged_cost;
            best = pixels;
        }
    }
    return best;
}

static void choose_dense_method(midge_arrangement *layer, bool small_weights) {
    midge_convolution *shape = &layer->params.shape;
    double cost;
    const int32_t pixels = pixels_to_merge(layer, &cost);
    const uint8_t block = small_weights ? 0 : midge_choose_winograd_block(layer, cost);
    if (block) {
        layer->method = MIDGE_BY_WINOGRAD;
        layer->params.winograd_block = layer->variant.merged_pixels = block;
        layer->params.uses_wide_kernels = layer->params.type != MIDGE_TILED_F32;
    } else if (pixels > 1) {
        layer->x.pixel_step = -shape->window.x.stride;
        layer->variant.merged_pixels = (uint8_t)pixels;
        *shape = with_pixels_merged(*shape, pixels);
    }
}

static bool suits_strips(const midge_window_axis *axis) {
    return axis->taps == 3 && axis->stride <= 2 && axis->dilation == 1;
}

// The kernel for 3x3 windows needs the weights repeated until they fill whole strips. That must not
// make them much larger.
static void choose_depthwise_method(midge_arrangement *layer) {
    enum { MOST_REPEATED_COLUMNS = 2048 };
    midge_tiled_params *params = &layer->params;
    const midge_window *window = &params->shape.window;
    if (params->type != MIDGE_TILED_Q8 || !suits_strips(&window->y) || !suits_strips(&window->x) ||
        window->y.stride != window->x.stride)
        return;
    const size_t channels = (size_t)layer->channels;
    uint32_t group = 1;
    while (group * channels % midge_strip_columns(midge_layer_products(layer)))
        group *= 2;
    if (group > 1 &&
        (group * channels > MOST_REPEATED_COLUMNS || group > (uint32_t)window->x.output))
        return;
    params->is_in_strips = true;
    params->pixel_group = group;
    layer->variant.rows = MIDGE_ROWS_IN_STRIPS;
    // Packing puts the taps along `y` into one word.
    const midge_tap_map x = layer->x;
    layer->x = layer->y;
    layer->y = x;
}

// The node's tap index is linear in both the computed tap and the pixel, so checking the four
// extremes is enough.
static bool has_every_tap(const midge_tap_map *map, int32_t taps, int32_t pixels) {
    const size_t tap = (size_t)taps - 1, pixel = (size_t)pixels - 1;
    return midge_tap_offset(map, 0, 0) >= 0 && midge_tap_offset(map, tap, 0) >= 0 &&
           midge_tap_offset(map, 0, pixel) >= 0 && midge_tap_offset(map, tap, pixel) >= 0;
}

static void note_zero_taps(midge_arrangement *layer) {
    const midge_convolution *shape = &layer->params.shape;
    const int32_t pixels = shape->output_channels / layer->channels;
    if (layer->params.type == MIDGE_TILED_F32 &&
        !(has_every_tap(&layer->y, shape->window.y.taps, pixels) &&
          has_every_tap(&layer->x, shape->window.x.taps, pixels)))
        layer->params.zero_taps = (midge_zero_taps){layer->channels, layer->y, layer->x};
}

static void place_in_order(midge_tiled_params *params) {
    const int32_t row = params->shape.window.x.output * params->shape.output_channels;
    params->placement = (midge_placement){0, params->shape.window.y.output * row, row, 0, row};
}

static bool is_out_of_order(const midge_tiled_params *params) {
    const midge_placement *placement = &params->placement;
    const int64_t row = (int64_t)params->shape.window.x.output * params->shape.output_channels;
    return placement->start || placement->kept != row || placement->row_stride != row ||
           placement->image_stride != row * params->shape.window.y.output;
}

// Whether a huge dilation makes staging wasteful: all the input under a tile is staged, even what
// no tap reads. Depthwise stages only the rows that it reads, and never stages floats.
static bool stages_mostly_gaps(const midge_arrangement *layer) {
    enum { TILE_WIDTH = 48, STAGED_FOR_EACH_PRODUCT = 64 };
    const midge_convolution *shape = &layer->params.shape;
    const midge_window *window = &shape->window;
    const int32_t pixels = MIDGE_MIN(window->x.output, TILE_WIDTH);
    const int32_t rows = layer->method != MIDGE_BY_DEPTHWISE     ? midge_inputs_under(&window->y, 1)
                         : layer->params.type != MIDGE_TILED_F32 ? window->y.taps
                                                                 : 0;
    const double staged =
        (double)rows * midge_inputs_under(&window->x, pixels) * shape->input_channels;
    const double products = (double)pixels * window->y.taps * window->x.taps * shape->group_inputs *
                            shape->output_channels;
    return staged > (double)STAGED_FOR_EACH_PRODUCT * products;
}

// Whether the layer fits is decided for one thread. A fallback to the reference rounds floats
// differently, so it must not depend on the number of threads.
static bool choose_tiles(midge_arrangement *layer, uint32_t threads) {
    layer->params.is_out_of_order = is_out_of_order(&layer->params);
    const bool holds = layer->params.is_out_of_order || layer->params.type == MIDGE_TILED_Q16;
    if (!midge_choose_tiles(layer, holds, 1))
        return false;
    midge_arrangement shared = *layer;
    if (threads > 1 && midge_choose_tiles(&shared, holds, threads))
        *layer = shared;
    return true;
}

int32_t midge_phase_count(const midge_node *node) {
    const midge_weighted *weighted = midge_weighted_of(node);
    return weighted->is_transposed
               ? ((const midge_convolution_options *)node->options)->shape.window.y.stride
               : 1;
}

bool midge_arrange(const midge_node *node, const midge_node *pad, int32_t phase,
                   midge_arrangement *layer) {
    *layer =
        (midge_arrangement){.kernels = midge_cpu_kernels(node), .variant.phase = (uint8_t)phase};
    midge_tiled_params *params = &layer->params;
    midge_convolution *shape = &params->shape;
    if (!read_shape(node, layer) || !read_numbers(node, layer) ||
        (pad && !fuse_pad(node, pad, &shape->window)))
        return false;

    const bool is_transposed = midge_weighted_of(node)->is_transposed;
    const bool is_dense = shape->group_outputs == shape->output_channels;
    const int32_t images = shape->window.batches;
    if (!is_transposed && shape->group_inputs == 1 && shape->group_outputs == 1 &&
        midge_weighted_of(node)->geometry == MIDGE_GEOMETRY_CONVOLUTION &&
        (!is_dense || shape->window.x.stride == 1))
        layer->method = MIDGE_BY_DEPTHWISE;
    // Depthwise has no row sums to correct for the weights' zero point, so it then needs the 16-bit
    // kernels. It also has one hybrid format per row, so its hybrid images cannot be joined.
    const bool is_depthwise = layer->method == MIDGE_BY_DEPTHWISE;
    params->uses_wide_kernels =
        params->type == MIDGE_TILED_Q16 || (is_depthwise && layer->weights_zero_point);
    if (params->type == MIDGE_TILED_Q16 && !is_depthwise && !midge_sums_fit(node))
        params->row_limit = INT32_MAX / (abs(layer->weights_zero_point) - INT8_MIN);
    if (params->type == MIDGE_TILED_Q8 && midge_q8_for(layer->kernels, params)->has_signed_inputs) {
        params->input.flip ^= 0x80;
        params->input.zero_point ^= 0x80;
    }
    if (!is_transposed && !(is_depthwise && params->type == MIDGE_TILED_HYBRID && images > 1))
        lengthen_rows(layer);
    place_in_order(params);

    if (is_transposed && !take_phase(layer, phase))
        return false;
    if (shape->window.y.output == 0)
        return true;
    if (stages_mostly_gaps(layer))
        return false;
    if (!is_transposed && !is_depthwise && is_dense)
        choose_dense_method(layer, node->graph->settings->small_weights ||
                                       !midge_has_constant_weights(node));
    if (is_depthwise)
        choose_depthwise_method(layer);
    note_zero_taps(layer);
    params->pixels_per_format = midge_window_pixels(&shape->window) / (uint32_t)images;
    params->byte_zero_point = (uint8_t)(layer->weights_zero_point - INT8_MIN);
    params->row_sum_factor =
        midge_layer_products(layer)->depth == 4 ? -layer->weights_zero_point : 0;
    return choose_tiles(layer, node->graph->settings->threads) &&
           midge_packed_bytes(layer) <= MIDGE_MAX_TENSOR_BYTES;
}
