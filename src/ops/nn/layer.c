// Lowering a node with weights to reference steps.

#include "numeric/hybrid.h"
#include "ops/nn/weighted.h"

// Geometry ----------------------------------------------------------------------------------------

static void convolution_3d_layer(const midge_convolution_3d_options *options, midge_layer *layer) {
    const int32_t inputs = options->input_channels;
    const int32_t outputs = options->weighted.channels;
    const bool outputs_first = options->weighted.is_transposed;
    *layer = (midge_layer){
        .depth = {inputs, {1, outputs_first ? 1 : outputs}},
        .channels = {outputs, {0, outputs_first ? inputs : 1}},
        .groups = {.extent = 1},
        .input_rows = options->batches,
        .window_rank = 3,
    };
    int32_t input_stride = inputs;
    int32_t tap_stride = inputs * outputs;
    for (int i = 0; i < 3; i++) {
        const midge_window_axis window = options->axes[2 - i];
        layer->axes[i] = (midge_layer_axis){window, input_stride, tap_stride};
        input_stride *= window.input;
        tap_stride *= window.taps;
    }
    layer->rows = (midge_loop){1, {{options->batches, {input_stride, 0, 1}}}};
}

static void fully_connected_layer(const midge_fully_connected_options *options,
                                  midge_layer *layer) {
    const midge_convolution convolution = midge_as_convolution(&options->shape);
    midge_convolution_layer(&convolution, layer);
    layer->depth.extent /= options->weighted.blocks;
    if (!options->weighted.is_shuffled)
        return;

    // Describe the tiled weights as a convolution: a row of tiles is a group, and a tile is a tap.
    const int32_t tiles = options->shape.inputs / MIDGE_SHUFFLED_INPUTS;
    const int32_t tile_size = MIDGE_SHUFFLED_OUTPUTS * MIDGE_SHUFFLED_INPUTS;
    layer->depth.extent = MIDGE_SHUFFLED_INPUTS;
    layer->channels = (midge_axis){MIDGE_SHUFFLED_OUTPUTS, {0, MIDGE_SHUFFLED_INPUTS}};
    layer->groups =
        (midge_axis){options->shape.outputs / MIDGE_SHUFFLED_OUTPUTS, {0, tiles * tile_size}};
    layer->axes[0] = (midge_layer_axis){
        {.input = tiles, .output = 1, .taps = tiles, .stride = 1, .dilation = 1},
        MIDGE_SHUFFLED_INPUTS,
        tile_size,
    };
}

static void matmul_layer(const midge_matmul_options *options, midge_layer *layer) {
    const midge_fully_connected shape = options->shape;
    const bool by_column = options->transposes_input;
    const bool by_output = options->transposes_weights;
    *layer = (midge_layer){
        .depth = {shape.inputs, {by_column ? shape.rows : 1, by_output ? 1 : shape.outputs}},
        .channels = {shape.outputs, {0, by_output ? shape.inputs : 1}},
        .groups = {.extent = 1},
        .input_rows = shape.rows,
        .rows = {1, {{shape.rows, {by_column ? 1 : shape.inputs, 0, 1}}}},
    };
    for (int32_t i = 0; i < options->batches.rank; i++) {
        const midge_axis *batch = &options->batches.axes[i];
        const int32_t rows = batch->strides[MIDGE_LAYER_INPUT] * shape.rows;
        const int32_t weights = batch->strides[MIDGE_LAYER_WEIGHTS] * shape.inputs * shape.outputs;
        midge_loop_wrap(&layer->rows,
                        (midge_axis){batch->extent, {rows * shape.inputs, weights, rows}});
        layer->input_rows += (batch->extent - 1) * rows;
    }
}

void midge_find_layer(const midge_node *node, midge_layer *layer) {
    const midge_weighted *weighted = midge_weighted_of(node);
    switch (weighted->geometry) {
    case MIDGE_GEOMETRY_CONVOLUTION:
        midge_convolution_layer(&((const midge_convolution_options *)node->options)->shape, layer);
        break;
    case MIDGE_GEOMETRY_CONVOLUTION_3D:
        convolution_3d_layer(node->options, layer);
        break;
    case MIDGE_GEOMETRY_FULLY_CONNECTED:
        fully_connected_layer(node->options, layer);
        break;
    default:
        matmul_layer(node->options, layer);
    }
    layer->blocks = weighted->blocks;
    layer->is_transposed = weighted->is_transposed;
    // Empty weights may declare any number of taps, and a transposed layer would loop over them
    // all.
    for (int32_t i = 0; layer->depth.extent == 0 && i < layer->window_rank; i++)
        layer->axes[i].window.taps = 0;
}

// Operands ----------------------------------------------------------------------------------------

static midge_status fill_multipliers(midge_node *node, const midge_recipe *recipe, void *constant) {
    const midge_weighted_scales scales = midge_weighted_scales_of(node);
    const int32_t count = *(const int32_t *)recipe->argument;
    int32_t *mantissas = constant;
    int8_t *exponents = (int8_t *)(mantissas + count);
    for (int32_t channel = 0; channel < count; channel++) {
        const midge_multiplier multiplier = midge_weighted_multiplier(&scales, channel);
        mantissas[channel] = multiplier.mantissa;
        exponents[channel] = (int8_t)multiplier.exponent;
    }
    return MIDGE_OK;
}

midge_operand midge_multipliers_operand(midge_node *node, int32_t count) {
    const size_t bytes = midge_saturate_size((uint64_t)count * (sizeof(int32_t) + sizeof(int8_t)));
    return midge_derive(node, &(midge_recipe){fill_multipliers, &count, .bytes = bytes});
}

// Fills in the operands that every kind has, apart from the input.
static void find_operands(midge_node *node, midge_operand *operands) {
    operands[MIDGE_WEIGHTED_WEIGHTS] = midge_input_operand(node, 1);
    operands[MIDGE_WEIGHTED_BIAS] = midge_input_operand(node, midge_bias_position(node));
    operands[MIDGE_WEIGHTED_OUTPUT] = midge_output_operand(node, 0);
}

midge_status midge_emit_weighted_f32(midge_node *node, const midge_step_kind *kind,
                                     const void *params, size_t params_size) {
    midge_operand operands[MIDGE_WEIGHTED_OUTPUT + 1] = {
        midge_input_operand(node, node->def->data_input)};
    find_operands(node, operands);
    return midge_emit(node, kind, params, params_size, operands);
}

midge_status midge_emit_weighted_integers(midge_node *node, const midge_step_kind *kind,
                                          const void *params, size_t params_size) {
    const midge_weighted *weighted = midge_weighted_of(node);
    const int32_t count = weighted->is_per_channel ? weighted->channels : 1;
    midge_operand operands[MIDGE_WEIGHTED_MULTIPLIERS + 1] = {
        midge_input_operand(node, node->def->data_input)};
    find_operands(node, operands);
    if (weighted->types.output != MIDGE_INT32)
        operands[MIDGE_WEIGHTED_MULTIPLIERS] = midge_multipliers_operand(node, count);
    return midge_emit(node, kind, params, params_size, operands);
}

// Steps -------------------------------------------------------------------------------------------

static size_t used_size(const midge_layer_params *params) {
    return sizeof *params - midge_loop_unused_bytes(&params->layer.rows);
}

midge_status midge_lower_layer_f32(midge_node *node) {
    midge_layer_params params = {{.f32 = midge_weighted_of(node)->range}};
    midge_find_layer(node, &params.layer);
    return midge_emit_weighted_f32(node, &midge_step_layer_f32, &params, used_size(&params));
}

midge_status midge_lower_layer_real(midge_node *node) {
    const midge_weighted *weighted = midge_weighted_of(node);
    midge_layer_params params = {{.real = {weighted->types, weighted->range}}};
    midge_find_layer(node, &params.layer);
    return midge_emit_weighted_f32(node, &midge_step_layer_real, &params, used_size(&params));
}

midge_status midge_lower_layer_q8(midge_node *node) {
    midge_layer_params params = {{.q8 = midge_weighted_q8_of(node)}};
    midge_find_layer(node, &params.layer);
    return midge_emit_weighted_integers(node, &midge_step_layer_q8, &params, used_size(&params));
}

midge_status midge_lower_layer_integer(midge_node *node) {
    midge_layer_params params = {{.integer = midge_weighted_integer_of(node)}};
    midge_find_layer(node, &params.layer);
    return midge_emit_weighted_integers(node, &midge_step_layer_integer, &params,
                                        used_size(&params));
}

// Emits the step that quantises the input's rows. Its results become the layer's input and
// row-format operands.
static MIDGE_OWN_FRAME midge_status quantize_input(midge_node *node, const midge_layer *layer,
                                                   midge_operand *operands) {
    const midge_tensor input = midge_weighted_input(node);
    const int32_t count = midge_shape_count(&input.shape);
    // This stride is 1 unless the input is a transposed matrix.
    const int32_t inner = layer->depth.strides[MIDGE_LAYER_INPUT];
    const midge_quantize_rows_params params = {
        .outer = layer->input_rows / inner,
        .length = count / layer->input_rows,
        .inner = inner,
    };
    const midge_operand own[] = {
        midge_operand_of(node, &input),
        midge_scratch(node, (uint64_t)count),
        midge_scratch(node, (uint64_t)layer->input_rows * sizeof(midge_row_format)),
    };
    operands[MIDGE_WEIGHTED_INPUT] = own[1];
    operands[MIDGE_WEIGHTED_ROW_FORMATS] = own[2];
    return midge_emit(node, &midge_step_quantize_rows, &params, sizeof params, own);
}

midge_status midge_lower_layer_hybrid(midge_node *node) {
    const midge_weighted *weighted = midge_weighted_of(node);
    const midge_weighted_scales scales = midge_weighted_scales_of(node);
    const midge_weighted_hybrid numbers = {
        .types = weighted->types,
        .range = weighted->range,
        .curve = weighted->curve,
        .scale_type = (uint8_t)scales.weights_type,
        .is_per_channel = weighted->is_per_channel,
    };
    midge_layer_params params = {{.hybrid = numbers}};
    midge_find_layer(node, &params.layer);

    midge_operand operands[MIDGE_WEIGHTED_ROW_FORMATS + 1];
    MIDGE_TRY(quantize_input(node, &params.layer, operands));
    find_operands(node, operands);
    const size_t scale_count =
        weighted->is_per_channel ? (size_t)weighted->channels * weighted->blocks : 1;
    operands[MIDGE_WEIGHTED_SCALES] = midge_file_operand(
        node, scales.weights, scale_count * midge_type_size(scales.weights_type));
    return midge_emit(node, &midge_step_layer_hybrid, &params, used_size(&params), operands);
}
