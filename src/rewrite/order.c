// Orders nodes so that plug-ins get few partitions. Each partition costs a plug-in a round trip to
// its device, but a change between Midge's own back ends costs nothing.

#include "graph/node.h"
#include "rewrite/partitions.h"
#include "rewrite/passes.h"

static midge_owned_node describe_owned_node(midge_graph *graph, uint32_t index) {
    const midge_node node = midge_graph_node(graph, index);
    const midge_node_record *record = &graph->nodes[index];
    uint8_t owner = record->is_claimed ? (uint8_t)(record->backend + 1) : MIDGE_OWNER_MIDGE;
    if (record->folded)
        owner = MIDGE_NO_OWNER;
    return (midge_owned_node){node.file.inputs, node.file.outputs, owner, node.def->has_effects};
}

// Nothing is known of the nodes from one that awaits data on, so those stay where they are.
void midge_order_nodes(midge_ir *ir) {
    midge_graph *graph = ir->first ? ir->first->graph : NULL;
    if (!graph)
        return;
    const uint32_t count = graph->prepared;
    midge_owned_node *owned = midge_ir_allocate(ir, count, sizeof *owned);
    midge_ir_node **nodes = midge_ir_allocate(ir, count, sizeof(midge_ir_node *));
    if (!owned || !nodes)
        return;
    for (uint32_t i = 0; i < count; i++) {
        nodes[i] = i ? nodes[i - 1]->next : ir->first;
        owned[i] = describe_owned_node(graph, i);
    }
    const uint32_t *order = midge_order_for_partitions(&graph->file, owned, count, ir->memory);
    if (!order) {
        ir->status = MIDGE_ERROR_MEMORY;
        return;
    }
    midge_ir_node *first_unplaced = ir->first;
    for (uint32_t i = 0; i < count; i++) {
        if (nodes[order[i]] == first_unplaced)
            first_unplaced = first_unplaced->next;
        else
            midge_ir_move_before(ir, nodes[order[i]], first_unplaced);
    }
}
