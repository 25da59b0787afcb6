// CONV_2D, DEPTHWISE_CONV_2D and FULLY_CONNECTED with constant weights.

#include "backends/cpu/packing.h"
#include "backends/cpu/tiling.h"
#include "ops/nn/weighted.h"

static midge_convolution shape_of(const midge_node *node) {
    if (node->def == &midge_fully_connected_def)
        return midge_as_convolution(&((const midge_fully_connected_options *)node->options)->shape);
    return ((const midge_convolution_options *)node->options)->shape;
}

static midge_rescaling rescaling_of(const midge_node *node) {
    const midge_weighted_q8 numbers = midge_weighted_q8_of(node);
    const midge_weighted_scales scales = midge_weighted_scales_of(node);
    for (int32_t channel = 0; channel < numbers.multiplier_count; channel++) {
        const midge_multiplier multiplier = midge_weighted_multiplier(&scales, channel);
        if (multiplier.mantissa && multiplier.exponent >= 0)
            return MIDGE_RESCALE_GENERAL;
    }
    return numbers.output.min >= numbers.output.zero_point ? MIDGE_RESCALE_RECTIFIED
                                                           : MIDGE_RESCALE_SIGNED;
}

// Returns false if the node is better left to the reference.
static bool arrange(const midge_node *node, midge_packing *packing) {
    const midge_tensor input = midge_node_input(node, MIDGE_WEIGHTED_INPUT);
    *packing = (midge_packing){
        .kernels = midge_cpu_kernels(node),
        .params = {.shape = shape_of(node), .element_bytes = (uint8_t)midge_type_size(input.type)},
    };
    midge_tiled_params *params = &packing->params;
    const midge_weighted_q8 q8 =
        input.type == MIDGE_FLOAT32 ? (midge_weighted_q8){0} : midge_weighted_q8_of(node);
    packing->is_depthwise = params->shape.group_inputs == 1 && params->shape.group_outputs == 1;
    // Depthwise has no row sums to make up for a zero point.
    params->is_wide =
        input.type != MIDGE_FLOAT32 && packing->is_depthwise && q8.weights.zero_point != 128;
    const midge_product_kernels *products = midge_products_for(packing->kernels, params);
    if (input.type == MIDGE_FLOAT32) {
        params->epilogue.f32 = midge_weighted_of(node)->range;
    } else {
        params->epilogue.q8.format = q8.output;
        params->input = q8.input;
        params->row_sum_factor = midge_row_sum_factor(products, q8.weights);
        packing->weight_format = q8.weights;
    }

    const uint32_t threads = node->graph->settings->threads;
    const bool fits = packing->is_depthwise ? midge_tile_depthwise(params, products, threads)
                                            : midge_tile_gemm(params, products, threads);
    return fits && midge_packed_bytes(packing) <= MIDGE_MAX_TENSOR_BYTES;
}

static bool claims(midge_node *node) {
    const midge_tensor input = midge_node_input(node, MIDGE_WEIGHTED_INPUT);
    const midge_tensor weights = midge_node_input(node, MIDGE_WEIGHTED_WEIGHTS);
    const midge_tensor bias = midge_node_input(node, MIDGE_WEIGHTED_BIAS);
    const midge_tensor output = midge_node_output(node, 0);
    midge_packing packing;
    return input.bytes && output.bytes && weights.type == input.type && output.type == input.type &&
           midge_node_is_constant(node, &weights) && midge_node_is_constant(node, &bias) &&
           arrange(node, &packing);
}

static midge_status lower(midge_node *node) {
    static const midge_step_kind *const kinds[2][2] = {
        {&midge_step_gemm_q8, &midge_step_depthwise_q8},
        {&midge_step_gemm_f32, &midge_step_depthwise_f32},
    };
    midge_packing packing;
    arrange(node, &packing);
    midge_tiled_params *params = &packing.params;
    const bool is_float = params->element_bytes == sizeof(float);
    if (!is_float)
        params->epilogue.q8.rescaling = (int32_t)rescaling_of(node);

    const size_t workers = params->is_parallel ? node->graph->settings->threads : 1;
    const midge_operand operands[] = {
        midge_input_operand(node, MIDGE_WEIGHTED_INPUT),
        midge_pack(node, &packing),
        midge_output_operand(node, 0),
        midge_scratch(node, workers * params->worker_bytes),
    };
    return midge_emit(node, kinds[is_float][packing.is_depthwise], params, sizeof *params,
                      operands);
}

#define ROW(def, types)                                                                            \
    { &(def), types, types, &midge_cpu_backend, claims, lower }

const midge_operator midge_op_cpu_conv_2d_f32 = ROW(midge_conv_2d_def, MIDGE_SET_F32);
const midge_operator midge_op_cpu_conv_2d_q8 = ROW(midge_conv_2d_def, MIDGE_SET_Q8);
const midge_operator midge_op_cpu_depthwise_conv_2d_f32 =
    ROW(midge_depthwise_conv_2d_def, MIDGE_SET_F32);
const midge_operator midge_op_cpu_depthwise_conv_2d_q8 =
    ROW(midge_depthwise_conv_2d_def, MIDGE_SET_Q8);
const midge_operator midge_op_cpu_fully_connected_f32 =
    ROW(midge_fully_connected_def, MIDGE_SET_F32);
const midge_operator midge_op_cpu_fully_connected_q8 = ROW(midge_fully_connected_def, MIDGE_SET_Q8);
