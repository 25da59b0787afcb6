#include "backends/cpu/layer.h"

#include "backends/cpu/arrange.h"
#include "backends/cpu/chain.h"
#include "backends/cpu/computed_weights.h"
#include "backends/cpu/gemv.h"
#include "backends/cpu/input_rows.h"
#include "backends/cpu/packing.h"
#include "backends/cpu/q16_rescalers.h"
#include "backends/cpu/quantized_input.h"
#include "ops/nn/weighted.h"

static bool has_weights(const midge_op_def *def) {
    return def == &midge_conv_2d_def || def == &midge_depthwise_conv_2d_def ||
           def == &midge_fully_connected_def || def == &midge_batch_matmul_def ||
           def == &midge_transpose_conv_def || def == &midge_transpose_conv_bias_def;
}

// `node` must have weights. `pad` is a PAD that would be fused into it, or NULL.
static bool can_arrange(const midge_node *node, const midge_node *pad) {
    if (!midge_weighted_input(node).bytes)
        return false;
    midge_arrangement layer = {0};
    for (int32_t phase = 0; phase < midge_phase_count(node); phase++) {
        if (!midge_arrange(node, pad, phase, &layer))
            return false;
    }
    return layer.params.row_limit ? midge_sums_of_bytes_fit(node) : midge_packed_sums_fit(node);
}

static bool can_pack(const midge_node *node, const midge_node *pad) {
    return midge_has_constant_weights(node) && can_arrange(node, pad);
}

bool midge_is_computed_layer(const midge_node *node) {
    return has_weights(node->def) && !midge_has_constant_weights(node) &&
           midge_can_pack_in_run(node) && can_arrange(node, NULL);
}

bool midge_is_one_step_layer(const midge_node *node) {
    return has_weights(node->def) && midge_phase_count(node) == 1 && can_pack(node, NULL);
}

bool midge_is_phased_layer(const midge_node *node) {
    return has_weights(node->def) && midge_phase_count(node) != 1 && can_pack(node, NULL);
}

bool midge_can_fuse_pad(const midge_node *node, const midge_node *pad) {
    return has_weights(node->def) && can_pack(node, pad);
}

midge_rescaling midge_rescaling_of(const midge_node *node) {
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

static const midge_step_kind *kind_of(const midge_arrangement *layer) {
    const bool is_float = layer->params.type == MIDGE_TILED_F32;
    if (layer->method == MIDGE_BY_WINOGRAD)
        return is_float ? &midge_step_winograd_f32 : &midge_step_winograd_q8;
    if (layer->params.is_in_strips)
        return &midge_step_depthwise_3x3_q8;
    if (layer->method == MIDGE_BY_DEPTHWISE)
        return is_float ? &midge_step_depthwise_f32 : &midge_step_depthwise_q8;
    return is_float ? &midge_step_gemm_f32 : &midge_step_gemm_q8;
}

static uint32_t depth_of(const midge_convolution *shape) {
    return (uint32_t)shape->window.y.taps * (uint32_t)shape->window.x.taps *
           (uint32_t)shape->group_inputs;
}

midge_status midge_lower_packed_layer(midge_node_group *fused) {
    const uint32_t member = midge_head_position(fused);
    midge_node *node = &fused->nodes[member], *last = midge_last_node(fused);
    const midge_node *pad = member ? &fused->nodes[0] : NULL;
    const midge_tensor input = pad ? midge_node_input(pad, 0) : midge_weighted_input(node);
    midge_operand operands[MIDGE_TILED_OPERANDS] = {{0}};
    operands[MIDGE_TILED_INPUT] = midge_operand_of(last, &input);
    if (midge_weighted_of(node)->scheme == MIDGE_SCHEME_HYBRID)
        MIDGE_TRY(midge_quantize_input(fused, &input,
                                       midge_cpu_kernels(node)->q8->has_signed_inputs,
                                       &operands[MIDGE_TILED_INPUT], &operands[MIDGE_TILED_EXTRA]));
    MIDGE_TRY(midge_transpose_to_rows(node, last, &operands[MIDGE_TILED_INPUT]));

    for (int32_t phase = 0; phase < midge_phase_count(node); phase++) {
        midge_arrangement layer;
        midge_arrange(node, pad, phase, &layer);
        midge_tiled_params *params = &layer.params;
        if (params->shape.window.y.output == 0)
            continue;
        if (params->type == MIDGE_TILED_Q8)
            params->epilogue.rescaling = (int32_t)midge_rescaling_of(node);
        if (params->type == MIDGE_TILED_Q16)
            operands[MIDGE_TILED_EXTRA] = midge_q16_rescalers(
                node, (size_t)params->shape.output_channels, depth_of(&params->shape));
        if (midge_has_constant_weights(node))
            operands[MIDGE_TILED_WEIGHTS] = midge_pack(node, &layer);
        else
            MIDGE_TRY(midge_pack_in_run(node, &layer, &operands[MIDGE_TILED_WEIGHTS]));
        const midge_step_kind *gemv = midge_choose_gemv(&layer, node->graph->settings->threads);
        operands[MIDGE_TILED_SCRATCH] =
            midge_worker_scratch(last, params->worker_bytes, params->is_parallel && !gemv);
        MIDGE_TRY(midge_emit_head(fused, member,
                                  &(midge_head){gemv ? gemv : kind_of(&layer), &params->chain,
                                                sizeof *params, &params->epilogue.range, operands,
                                                MIDGE_TILED_OUTPUT, params->is_parallel}));
    }
    return MIDGE_OK;
}

midge_status midge_lower_computed_layer(midge_node_group *fused) {
    MIDGE_TRY(midge_lower_packed_layer(fused));
    return midge_redo_non_finite(midge_last_node(fused));
}
