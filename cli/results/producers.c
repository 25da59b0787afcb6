#include "results/producers.h"

#include "status.h"

static bool keeps_values(int32_t builtin) {
    return builtin == TFL_OP_QUANTIZE || builtin == TFL_OP_DEQUANTIZE || builtin == TFL_OP_CAST ||
           builtin == TFL_OP_RESHAPE || builtin == TFL_OP_TRANSPOSE ||
           builtin == TFL_OP_RESIZE_BILINEAR || builtin == TFL_OP_RESIZE_NEAREST_NEIGHBOR;
}

producer *producers_trace(const midge_subgraph *subgraph) {
    producer *producers = allocate(subgraph->tensors.count, sizeof *producers);
    for (uint32_t index = 0; index < subgraph->nodes.count; index++) {
        const midge_file_node node = midge_file_node_at(subgraph, index);
        const midge_opcode opcode = midge_file_opcode(subgraph->file, node.opcode_index);
        const int32_t input = node.inputs.count ? midge_vector_int32(node.inputs, 0) : -1;
        for (uint32_t i = 0; i < node.outputs.count; i++) {
            const int32_t output = midge_vector_int32(node.outputs, i);
            if (output >= 0)
                producers[output] = input >= 0 && keeps_values(opcode.builtin)
                                        ? producers[input]
                                        : (producer){true, opcode, index, i};
        }
    }
    return producers;
}
