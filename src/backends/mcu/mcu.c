#include "backends/mcu/mcu.h"

bool midge_mcu_only_reader(const midge_node *node, midge_node *reader) {
    midge_graph *graph = node->graph;
    uint32_t next = node->index + 1;
    while (next < graph->prepared && graph->nodes[next].folded)
        next++;
    const int32_t output = midge_vector_int32(node->file.outputs, 0);
    if (next >= graph->prepared || graph->tensors[output].last_reader != next ||
        graph->offline_plan)
        return false;
    *reader = midge_graph_node(graph, next);
    return midge_vector_int32(reader->file.inputs, 0) == output;
}

static midge_status lower_for_mcu(const midge_backend *self, const midge_partition *partition) {
    return partition->graph->settings->max_tensor_bytes ? midge_mcu_lower_rolling(partition)
                                                        : midge_lower_each_node(self, partition);
}

static bool claims_for_mcu(const midge_backend *self, midge_node *node) {
    return midge_node_registration(node, self) != NULL;
}

const midge_backend midge_mcu_backend = {"mcu", claims_for_mcu, lower_for_mcu};
