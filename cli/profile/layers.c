#include "profile/layers.h"

#include <string.h>

#include "base/shape.h"
#include "runtime/heap/inspect.h"

// How to count an operator's multiply-accumulates: its weights times its positions. The number of
// positions is the product of all axes but the last of one tensor.
typedef struct {
    int32_t code;
    uint32_t first_weights; // The range of inputs that are weights.
    uint32_t last_weights;
    uint32_t positions; // The input that gives the positions, or 0 for the output.
} weighted_operator;

static const weighted_operator weighted[] = {
    {TFL_OP_BATCH_MATMUL, 1, 1},
    {TFL_OP_CONV_2D, 1, 1},
    {TFL_OP_CONV_3D, 1, 1},
    {TFL_OP_CONV_3D_TRANSPOSE, 1, 1, 2},
    {TFL_OP_DEPTHWISE_CONV_2D, 1, 1},
    {TFL_OP_FULLY_CONNECTED, 1, 1},
    {TFL_OP_RNN, 1, 2},
    {TFL_OP_SVDF, 1, 2},
    {TFL_OP_TRANSPOSE_CONV, 1, 1, 2},
    {TFL_OP_UNIDIRECTIONAL_SEQUENCE_LSTM, 1, 8},
    {TFL_OP_UNIDIRECTIONAL_SEQUENCE_RNN, 1, 2},
};

static midge_tensor tensor_in(const cli_session *session, midge_vector numbers, uint32_t position) {
    return midge_tensor_at(session->interpreter,
                           position < numbers.count ? midge_vector_int32(numbers, position) : -1);
}

static uint64_t count_macs(const cli_session *session, const midge_file_node *node,
                           const weighted_operator *rule) {
    uint64_t weights = 0;
    for (uint32_t i = rule->first_weights; i <= rule->last_weights; i++) {
        const midge_tensor tensor = tensor_in(session, node->inputs, i);
        // In BATCH_MATMUL, each position uses only one matrix of the batch.
        const int32_t first_axis = rule->code == TFL_OP_BATCH_MATMUL ? tensor.shape.rank - 2 : 0;
        if (tensor.type != MIDGE_TYPE_NONE)
            weights += (uint64_t)midge_shape_product(&tensor.shape, first_axis, tensor.shape.rank);
    }
    const midge_shape rows =
        tensor_in(session, rule->positions ? node->inputs : node->outputs, rule->positions).shape;
    return weights * (uint64_t)midge_shape_product(&rows, 0, rows.rank - 1);
}

static double count_elements(const layer *row) {
    // A gather reads only a few rows of its input, which may be a large table.
    const bool is_gather = row->code == TFL_OP_GATHER || row->code == TFL_OP_GATHER_ND;
    const double input = is_gather ? 0 : (double)midge_shape_count(&row->input.shape);
    const double output = (double)midge_shape_count(&row->output.shape);
    return MIDGE_MAX(input, output);
}

layer layer_at(const cli_session *session, uint32_t node) {
    const midge_subgraph *subgraph = &session->entry.subgraph;
    const midge_file_node source = midge_file_node_at(subgraph, node);
    const midge_opcode opcode = midge_file_opcode(subgraph->file, source.opcode_index);
    const char *name = midge_opcode_name(opcode);
    const char *backend = midge_node_backend(session->interpreter, node);
    layer result = {
        .node = node,
        .code = opcode.builtin,
        .name = name ? name : "unknown",
        .backend = backend ? backend : "-",
        .is_folded = backend && !strcmp(backend, "folded"),
        .is_reference = midge_node_is_reference(session->interpreter, node),
        .input = tensor_in(session, source.inputs, 0),
        .output = tensor_in(session, source.outputs, 0),
    };
    for (const weighted_operator *rule = weighted; rule < weighted + MIDGE_COUNT(weighted);
         rule++) {
        if (rule->code == opcode.builtin && !result.is_folded)
            result.macs = count_macs(session, &source, rule);
    }
    if (!result.is_folded)
        result.operations = result.macs ? (double)result.macs : count_elements(&result);
    return result;
}
