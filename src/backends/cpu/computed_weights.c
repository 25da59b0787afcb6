#include "backends/cpu/computed_weights.h"

#include <string.h>

#include "backends/cpu/packing.h"
#include "steps/cpu/finite_weights.h"
#include "steps/cpu/parts.h"

bool midge_has_constant_weights(const midge_node *node) {
    const midge_tensor weights = midge_weighted_weights(node), bias = midge_weighted_bias(node);
    return midge_node_is_constant(node, &weights) && midge_node_is_constant(node, &bias);
}

bool midge_can_pack_in_run(const midge_node *node) {
    const midge_weighted *weighted = midge_weighted_of(node);
    const midge_weighted_types types = weighted->types;
    const midge_tensor bias = midge_weighted_bias(node);
    const bool is_float = weighted->scheme == MIDGE_SCHEME_F32;
    return types.weights == (is_float ? MIDGE_FLOAT32 : MIDGE_INT8) &&
           (types.bias == MIDGE_FLOAT32 || midge_node_is_constant(node, &bias));
}

// The packing step is here, and not with the other steps, because it runs the back end's own code.
enum { WEIGHTS, BIAS, SCALES, PANELS, SCRATCH, OPERANDS };

typedef struct {
    midge_arrangement layer; // Without its kernels.
    midge_weighted weighted;
    float input_scale;
    float output_scale;
    int32_t scales_type;
    uint32_t threads;
    uint32_t weight_bytes;
} pack_params;

static midge_status run_pack(const midge_call *call) {
    pack_params aligned; // A step's parameters are aligned to 4 bytes, and these hold a pointer.
    const pack_params *params = memcpy(&aligned, call->params, sizeof aligned);
    midge_arrangement layer = params->layer;
    layer.kernels = call->context->kernels;
    const midge_packing job = {
        .layer = &layer,
        .weights = midge_call_operand(call, WEIGHTS),
        .biases = midge_call_operand(call, BIAS),
        .scales = {&params->weighted, params->input_scale, params->output_scale,
                   midge_call_operand(call, SCALES), (midge_type)params->scales_type},
        .panels = midge_call_operand(call, PANELS),
        .parallel = params->threads > 1 ? call->context->parallel : NULL,
        .threads = params->threads,
        .scratch = midge_call_operand(call, SCRATCH),
    };
    midge_pack_panels(&job);
    if (layer.params.type == MIDGE_TILED_F32)
        midge_clear_non_finite(layer.kernels, job.weights, params->weight_bytes / sizeof(float),
                               job.panels, (size_t)midge_packed_bytes(&layer));
    return MIDGE_OK;
}

static const midge_step_kind pack_kind = {
    .run = run_pack, .name = "vector_pack", .operand_count = OPERANDS};

static midge_status fill_bias(midge_node *node, const midge_recipe *recipe, void *constant) {
    const void *bias;
    MIDGE_TRY(midge_read_bias(node, &bias));
    memcpy(constant, bias, recipe->bytes);
    return MIDGE_OK;
}

// Packing reads a word for each channel, even if the node has no bias.
static midge_operand bias_operand(midge_node *node) {
    const midge_tensor bias = midge_weighted_bias(node);
    if (!midge_node_is_constant(node, &bias))
        return midge_operand_of(node, &bias);
    const size_t bytes = (size_t)midge_weighted_of(node)->channels * MIDGE_WORD_BYTES;
    return midge_derive(node, &(midge_recipe){fill_bias, .bytes = bytes});
}

midge_status midge_pack_in_run(midge_node *node, const midge_arrangement *layer,
                               midge_operand *panels) {
    const midge_tensor weights = midge_weighted_weights(node);
    const uint64_t bytes = midge_packed_bytes(layer);
    const bool is_parallel = midge_work_for_bytes(bytes) >= MIDGE_MIN_PARALLEL_WORK;
    pack_params params = {*layer, *midge_weighted_of(node),
                          .threads = is_parallel ? node->graph->settings->threads : 1};
    params.layer.kernels = NULL;
    params.weight_bytes = (uint32_t)weights.bytes;
    midge_operand operands[OPERANDS] = {{0}};
    operands[WEIGHTS] = midge_operand_of(node, &weights);
    operands[BIAS] = bias_operand(node);
    operands[PANELS] = *panels = midge_scratch(node, bytes);
    operands[SCRATCH] = midge_worker_scratch(node, midge_packing_scratch_bytes(layer), is_parallel);
    if (layer->params.type != MIDGE_TILED_F32) {
        const midge_weighted_scales scales = midge_weighted_scales_of(node);
        const size_t count = params.weighted.is_per_channel ? (size_t)layer->channels : 1;
        params.input_scale = scales.input;
        params.output_scale = scales.output;
        params.scales_type = (int32_t)scales.weights_type;
        operands[SCALES] =
            midge_file_operand(node, scales.weights, count * midge_type_size(scales.weights_type));
    }
    return midge_emit(node, &pack_kind, &params, sizeof params, operands);
}

midge_status midge_redo_non_finite(midge_node *node) {
    const midge_tensor weights = midge_weighted_weights(node);
    if (weights.type != MIDGE_FLOAT32 || midge_has_constant_weights(node))
        return MIDGE_OK;
    const midge_non_finite_params params = {midge_weighted_of(node)->range,
                                            (uint32_t)(weights.bytes / sizeof(float)),
                                            midge_layer_of(node)};
    return midge_emit_weighted_f32(node, &midge_step_redo_non_finite, &params,
                                   sizeof params - midge_loop_unused_bytes(&params.layer.rows));
}
