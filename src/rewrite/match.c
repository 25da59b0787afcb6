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

static bool runs_as(const midge_ir_node *node, int32_t code) {
    return node && node->opcode.builtin == code && node->is_pure && !node->is_folded;
}

bool midge_is_replaceable(const midge_ir_node *node, int32_t code) {
    return runs_as(node, code) && !has_activation(node);
}

static midge_ir_node *join_match(midge_match *match, midge_ir_node *node) {
    for (uint32_t i = 0; i < match->count; i++) {
        if (match->nodes[i] == node)
            return node;
    }
    if (match->count == MIDGE_MATCH_MAX_NODES)
        return NULL;
    match->nodes[match->count++] = node;
    return node;
}

midge_ir_node *midge_match_writer(midge_match *match, const midge_ir_tensor *tensor, int32_t code) {
    return tensor && midge_is_replaceable(tensor->writer, code) ? join_match(match, tensor->writer)
                                                                : NULL;
}

midge_ir_node *midge_match_activated(midge_match *match, const midge_ir_tensor *tensor,
                                     int32_t code) {
    return tensor && runs_as(tensor->writer, code) ? join_match(match, tensor->writer) : NULL;
}

midge_ir_tensor *midge_match_reshapes(midge_match *match, midge_ir_tensor *tensor) {
    enum { MOST_RESHAPES = 4 }; // Without a limit, a long chain would take quadratic time.
    for (int i = 0; i < MOST_RESHAPES; i++) {
        midge_ir_node *writer = tensor->writer;
        const bool reshapes = midge_is_replaceable(writer, TFL_OP_RESHAPE) ||
                              midge_is_replaceable(writer, TFL_OP_SQUEEZE) ||
                              midge_is_replaceable(writer, TFL_OP_EXPAND_DIMS);
        if (!reshapes || (match && !join_match(match, writer)))
            break;
        tensor = writer->inputs[0];
    }
    return tensor;
}

midge_ir_tensor *midge_match_with_scalar(midge_match *match, const midge_ir_tensor *tensor,
                                         int32_t code, float value) {
    if (!tensor || !midge_is_replaceable(tensor->writer, code))
        return NULL;
    for (uint32_t side = 0; side < 2; side++) {
        if (midge_scalar_equals(tensor->writer->inputs[side], value))
            return join_match(match, tensor->writer) ? tensor->writer->inputs[!side] : NULL;
    }
    return NULL;
}

midge_ir_tensor *midge_match_negation(midge_match *match, const midge_ir_tensor *tensor) {
    const midge_ir_node *negation = midge_match_writer(match, tensor, TFL_OP_NEG);
    return negation ? negation->inputs[0] : midge_match_with_scalar(match, tensor, TFL_OP_MUL, -1);
}

midge_ir_tensor *midge_match_positive_part(midge_match *match, const midge_ir_tensor *tensor) {
    const midge_ir_node *relu = midge_match_writer(match, tensor, TFL_OP_RELU);
    return relu ? relu->inputs[0] : midge_match_with_scalar(match, tensor, TFL_OP_MAXIMUM, 0);
}

midge_ir_tensor *midge_match_factor(midge_match *match, const midge_ir_tensor *product,
                                    const midge_ir_tensor *known) {
    if (!midge_is_replaceable(product->writer, TFL_OP_MUL))
        return NULL;
    midge_ir_tensor *const *factors = product->writer->inputs;
    const bool has_known = factors[0] == known || factors[1] == known;
    return has_known && join_match(match, product->writer) ? factors[factors[0] == known] : NULL;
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
