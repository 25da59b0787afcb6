#include "rewrite/match.h"

#include "base/shape.h"
#include "numeric/real.h"

static bool has_activation(const midge_ir_node *node) {
    // An option that is not of the node's own table reads as 0, which is no activation.
    static const midge_field fields[] = {
        TFL_ADD_OPTIONS_FUSED_ACTIVATION_FUNCTION,
        TFL_SUB_OPTIONS_FUSED_ACTIVATION_FUNCTION,
        TFL_MUL_OPTIONS_FUSED_ACTIVATION_FUNCTION,
        TFL_DIV_OPTIONS_FUSED_ACTIVATION_FUNCTION,
        TFL_CONCATENATION_OPTIONS_FUSED_ACTIVATION_FUNCTION,
        TFL_CONV2D_OPTIONS_FUSED_ACTIVATION_FUNCTION,
        TFL_DEPTHWISE_CONV2D_OPTIONS_FUSED_ACTIVATION_FUNCTION,
        TFL_FULLY_CONNECTED_OPTIONS_FUSED_ACTIVATION_FUNCTION,
        TFL_POOL2D_OPTIONS_FUSED_ACTIVATION_FUNCTION,
    };
    for (size_t i = 0; i < MIDGE_COUNT(fields); i++) {
        if (midge_ir_option(node, fields[i]) != TFL_ACTIVATION_NONE)
            return true;
    }
    return false;
}

bool midge_is_plain(const midge_ir_node *node, int32_t code) {
    return node && node->opcode.builtin == code && node->is_pure && !node->is_folded &&
           !has_activation(node);
}

midge_ir_node *midge_match_writer(midge_match *match, const midge_ir_tensor *tensor, int32_t code) {
    midge_ir_node *writer = tensor ? tensor->writer : NULL;
    if (!midge_is_plain(writer, code))
        return NULL;
    for (uint32_t i = 0; i < match->count; i++) {
        if (match->nodes[i] == writer)
            return writer;
    }
    if (match->count == MIDGE_MATCH_MAX_NODES)
        return NULL;
    match->nodes[match->count++] = writer;
    return writer;
}

static uint32_t reads_within(const midge_match *match, const midge_ir_tensor *tensor) {
    uint32_t reads = 0;
    for (uint32_t i = 0; i < match->count; i++) {
        for (uint32_t position = 0; position < match->nodes[i]->input_count; position++)
            reads += match->nodes[i]->inputs[position] == tensor;
    }
    return reads;
}

bool midge_match_is_closed(const midge_match *match) {
    for (uint32_t i = 1; i < match->count; i++) {
        for (uint32_t position = 0; position < match->nodes[i]->output_count; position++) {
            const midge_ir_tensor *output = match->nodes[i]->outputs[position];
            if (output->is_visible || output->reads != reads_within(match, output))
                return false;
        }
    }
    return true;
}

bool midge_is_scalar(const midge_ir_tensor *tensor, float *value) {
    if (!tensor->data || tensor->type != MIDGE_FLOAT32 || midge_shape_count(&tensor->shape) != 1)
        return false;
    *value = (float)midge_load_real(MIDGE_FLOAT32, tensor->data, 0);
    return true;
}
