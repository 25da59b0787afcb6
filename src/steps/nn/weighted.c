#include "steps/nn/weighted.h"

#include <math.h>

#include "base/type.h"
#include "numeric/fixed_point.h"
#include "numeric/hybrid.h"
#include "numeric/real.h"

// The operands and parameters needed to compute one output.
typedef struct {
    const midge_call *call;
    const midge_layer *layer;
    const midge_weighted_numbers *numbers;
    const void *input;
    const void *weights;
    const void *bias;
    void *output;
} arrays;

static midge_status run_layer(const midge_call *call, const midge_layer *layer,
                              midge_sum_visitor *arithmetic) {
    const arrays work = {
        .call = call,
        .layer = layer,
        .numbers = call->params,
        .input = midge_call_operand(call, MIDGE_WEIGHTED_INPUT),
        .weights = midge_call_operand(call, MIDGE_WEIGHTED_WEIGHTS),
        .bias = midge_call_operand(call, MIDGE_WEIGHTED_BIAS),
        .output = midge_call_operand(call, MIDGE_WEIGHTED_OUTPUT),
    };
    midge_visit_sums(call, layer, arithmetic, &work);
    return MIDGE_OK;
}

// The terms of a sum that lie along its innermost axis.
typedef struct {
    size_t count;
    size_t input;
    size_t weights;
    size_t input_step; // A negative stride relies on unsigned wrap-around.
    size_t weights_step;
} line;

static line line_at(const midge_sum *sum, const midge_cursor *at) {
    const midge_axis *axis = &sum->terms->axes[0];
    return (line){
        .count = (size_t)axis->extent,
        .input = (size_t)(sum->input + at->offsets[MIDGE_LAYER_INPUT]),
        .weights = (size_t)(sum->weights + at->offsets[MIDGE_LAYER_WEIGHTS]),
        .input_step = (size_t)axis->strides[MIDGE_LAYER_INPUT],
        .weights_step = (size_t)axis->strides[MIDGE_LAYER_WEIGHTS],
    };
}

static void advance_line(line *term) {
    term->count--;
    term->input += term->input_step;
    term->weights += term->weights_step;
}

// Floats ------------------------------------------------------------------------------------------

static void compute_f32(const void *argument, const midge_sum *sum) {
    const arrays *work = argument;
    const float *input = work->input;
    const float *weights = work->weights;
    const float *bias = work->bias;
    float total = 0.0f;
    for (midge_cursor at = midge_cursor_start(sum->terms); !at.done; midge_cursor_next(&at)) {
        for (line term = line_at(sum, &at); term.count; advance_line(&term))
            total += input[term.input] * weights[term.weights];
    }
    total = bias ? total + bias[sum->channel] : total;
    ((float *)work->output)[sum->output] = midge_range_clamp(total, work->numbers->f32);
}

static float load_as_float(uint8_t type, const void *array, size_t index) {
    return array ? (float)midge_load_real(type, array, index) : 0.0f;
}

static void compute_real(const void *argument, const midge_sum *sum) {
    const arrays *work = argument;
    const midge_weighted_real *real = &work->numbers->real;
    float total = 0.0f;
    for (midge_cursor at = midge_cursor_start(sum->terms); !at.done; midge_cursor_next(&at)) {
        for (line term = line_at(sum, &at); term.count; advance_line(&term))
            total += load_as_float(real->types.input, work->input, term.input) *
                     load_as_float(real->types.weights, work->weights, term.weights);
    }
    total += load_as_float(real->types.bias, work->bias, (size_t)sum->channel);
    midge_store_real(real->types.output, work->output, sum->output,
                     (double)midge_range_clamp(total, real->range));
}

// Integers ----------------------------------------------------------------------------------------

// The accumulators here have 64 bits. Other back ends leave a node to these steps if its sums could
// overflow 32 bits.

static midge_multiplier multiplier_of(const arrays *work, int32_t count, int32_t channel) {
    const int32_t *mantissas = midge_call_operand(work->call, MIDGE_WEIGHTED_MULTIPLIERS);
    const int8_t *exponents = (const int8_t *)(mantissas + count);
    const int32_t which = count > 1 ? channel : 0;
    return (midge_multiplier){mantissas[which], exponents[which]};
}

static void compute_q8(const void *argument, const midge_sum *sum) {
    const arrays *work = argument;
    const midge_weighted_q8 q8 = work->numbers->q8;
    const uint8_t *input = work->input;
    const uint8_t *weights = work->weights;
    const int32_t *bias = work->bias;
    int64_t total = bias ? bias[sum->channel] : 0;
    for (midge_cursor at = midge_cursor_start(sum->terms); !at.done; midge_cursor_next(&at)) {
        for (line term = line_at(sum, &at); term.count; advance_line(&term))
            total += (int32_t)(midge_q8_load(input[term.input], q8.input) *
                               midge_q8_load(weights[term.weights], q8.weights));
    }
    const midge_multiplier multiplier = multiplier_of(work, q8.multiplier_count, sum->channel);
    ((uint8_t *)work->output)[sum->output] =
        midge_q8_store(midge_rescale_sum(total, multiplier), q8.output);
}

// midge_load_integer, with the common types inlined.
static inline int64_t load_integer(uint8_t type, const void *array, size_t index) {
    if (type == MIDGE_INT8)
        return ((const int8_t *)array)[index];
    if (type == MIDGE_INT16)
        return ((const int16_t *)array)[index];
    return midge_load_integer(type, array, index);
}

static int64_t sum_integers(const arrays *work, const midge_sum *sum, midge_weighted_types types,
                            int32_t input_zero_point, int32_t weights_zero_point) {
    int64_t total = 0;
    for (midge_cursor at = midge_cursor_start(sum->terms); !at.done; midge_cursor_next(&at)) {
        for (line term = line_at(sum, &at); term.count; advance_line(&term)) {
            const int64_t input = load_integer(types.input, work->input, term.input);
            const int64_t weight = load_integer(types.weights, work->weights, term.weights);
            total += (input - input_zero_point) * (weight - weights_zero_point);
        }
    }
    return total;
}

static void compute_integer(const void *argument, const midge_sum *sum) {
    const arrays *work = argument;
    const midge_weighted_integer *q = &work->numbers->integer;
    int64_t total = sum_integers(work, sum, q->types, q->input_zero_point, q->weights_zero_point);
    if (work->bias)
        total = midge_add_bias(total,
                               midge_load_integer(q->types.bias, work->bias, (size_t)sum->channel));

    int32_t result = midge_saturate(total);
    if (q->types.output != MIDGE_INT32) {
        const int32_t channels = work->layer->groups.extent * work->layer->channels.extent;
        const midge_multiplier multiplier =
            multiplier_of(work, q->is_per_channel ? channels : 1, sum->channel);
        result = q->is_wide ? midge_rescale_wide(total, multiplier)
                            : midge_rescale_sum(total, multiplier);
        result = midge_q16_store(result, q->output);
    }
    midge_store_integer(q->types.output, work->output, sum->output, result);
}

// Hybrid ------------------------------------------------------------------------------------------

static midge_status run_quantize_rows(const midge_call *call) {
    const midge_quantize_rows_params *params = call->params;
    const float *input = midge_call_operand(call, 0);
    int8_t *output = midge_call_operand(call, 1);
    midge_row_format *formats = midge_call_operand(call, 2);
    const size_t length = (size_t)params->length;
    const size_t inner = (size_t)params->inner;
    for (size_t row = 0; row < (size_t)params->outer * inner; row++) {
        const size_t start = row / inner * inner * length + row % inner;
        formats[row] = midge_quantize_row(input + start, length, inner, true, output + start);
    }
    return MIDGE_OK;
}

static float apply_curve(uint8_t curve, float value) {
    if (curve == MIDGE_CURVE_SIGN_BIT)
        return signbit(value) ? 1.0f : 0.0f;
    return curve == MIDGE_CURVE_TANH ? tanhf(value) : value;
}

static void compute_hybrid(const void *argument, const midge_sum *sum) {
    const arrays *work = argument;
    const midge_weighted_hybrid *hybrid = &work->numbers->hybrid;
    const midge_weighted_types types = {.input = MIDGE_INT8, .weights = hybrid->types.weights};
    const void *scales = midge_call_operand(work->call, MIDGE_WEIGHTED_SCALES);
    const midge_row_format *formats = midge_call_operand(work->call, MIDGE_WEIGHTED_ROW_FORMATS);
    const midge_row_format row = formats[sum->row];
    const size_t blocks = (size_t)work->layer->blocks;
    const size_t first_scale = hybrid->is_per_channel ? (size_t)sum->channel * blocks : 0;

    float total = load_as_float(hybrid->types.bias, work->bias, (size_t)sum->channel);
    midge_sum block = *sum;
    for (size_t i = 0; i < blocks; i++) {
        const float scale = row.scale * load_as_float(hybrid->scale_type, scales, first_scale + i);
        total += (float)sum_integers(work, &block, types, row.zero_point, 0) * scale;
        block.input += work->layer->depth.extent;
        block.weights += work->layer->depth.extent;
    }
    total = apply_curve(hybrid->curve, midge_range_clamp(total, hybrid->range));
    midge_store_real(hybrid->types.output, work->output, sum->output, (double)total);
}

// Steps -------------------------------------------------------------------------------------------

void midge_convolution_layer(const midge_convolution *shape, midge_layer *layer) {
    const midge_window *window = &shape->window;
    const int32_t line_size = window->x.input * shape->input_channels;
    const int32_t outputs = shape->group_outputs;
    *layer = (midge_layer){
        .depth = {shape->group_inputs, {1, 1}},
        .channels = {outputs, {0, shape->channel_stride}},
        .groups = {shape->output_channels / outputs,
                   {shape->group_inputs, outputs * shape->channel_stride}},
        .blocks = 1,
        .input_rows = window->batches,
        .window_rank = 2,
        .axes = {{window->x, shape->input_channels, shape->tap_stride},
                 {window->y, line_size, window->x.taps * shape->tap_stride}},
        .rows = {1, {{window->batches, {window->y.input * line_size, 0, 1}}}},
    };
}

static midge_status convolve(const midge_call *call, midge_convolution shape,
                             midge_sum_visitor *arithmetic) {
    midge_layer layer;
    midge_convolution_layer(&shape, &layer);
    return run_layer(call, &layer, arithmetic);
}

static midge_status run_convolution_f32(const midge_call *call) {
    const midge_convolution_params *params = call->params;
    return convolve(call, params->shape, compute_f32);
}

static midge_status run_convolution_q8(const midge_call *call) {
    const midge_convolution_params *params = call->params;
    return convolve(call, params->shape, compute_q8);
}

static midge_status run_fully_connected_f32(const midge_call *call) {
    const midge_fully_connected_params *params = call->params;
    return convolve(call, midge_as_convolution(&params->shape), compute_f32);
}

static midge_status run_fully_connected_q8(const midge_call *call) {
    const midge_fully_connected_params *params = call->params;
    return convolve(call, midge_as_convolution(&params->shape), compute_q8);
}

static const midge_layer *layer_of_call(const midge_call *call) {
    return &((const midge_layer_params *)call->params)->layer;
}

static midge_status run_layer_f32(const midge_call *call) {
    return run_layer(call, layer_of_call(call), compute_f32);
}

static midge_status run_layer_q8(const midge_call *call) {
    return run_layer(call, layer_of_call(call), compute_q8);
}

static midge_status run_layer_integer(const midge_call *call) {
    return run_layer(call, layer_of_call(call), compute_integer);
}

static midge_status run_layer_real(const midge_call *call) {
    return run_layer(call, layer_of_call(call), compute_real);
}

static midge_status run_layer_hybrid(const midge_call *call) {
    return run_layer(call, layer_of_call(call), compute_hybrid);
}

const midge_step_kind midge_step_convolution_f32 = {
    .run = run_convolution_f32, .name = "convolution_f32", .operand_count = 4};
const midge_step_kind midge_step_convolution_q8 = {
    .run = run_convolution_q8, .name = "convolution_q8", .operand_count = 5};
const midge_step_kind midge_step_fully_connected_f32 = {
    .run = run_fully_connected_f32, .name = "fully_connected_f32", .operand_count = 4};
const midge_step_kind midge_step_fully_connected_q8 = {
    .run = run_fully_connected_q8, .name = "fully_connected_q8", .operand_count = 5};
const midge_step_kind midge_step_layer_f32 = {
    .run = run_layer_f32, .name = "layer_f32", .operand_count = 4};
const midge_step_kind midge_step_layer_q8 = {
    .run = run_layer_q8, .name = "layer_q8", .operand_count = 5};
const midge_step_kind midge_step_layer_integer = {
    .run = run_layer_integer, .name = "layer_integer", .operand_count = 5};
const midge_step_kind midge_step_layer_real = {
    .run = run_layer_real, .name = "layer_real", .operand_count = 4};
const midge_step_kind midge_step_layer_hybrid = {
    .run = run_layer_hybrid, .name = "layer_hybrid", .operand_count = 6};
const midge_step_kind midge_step_quantize_rows = {
    .run = run_quantize_rows, .name = "quantize_rows", .operand_count = 3};
