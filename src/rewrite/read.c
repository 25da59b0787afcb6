// Reading a model's nodes and tensors into the IR.

#include "graph/fold.h"
#include "graph/node.h"
#include "graph/table.h"
#include "plan/backend.h"
#include "rewrite/ir.h"

static void read_declared(const midge_subgraph *file, int32_t index, midge_ir_tensor *tensor) {
    const midge_tensor declared = midge_file_tensor(file, index);
    const midge_storage storage = midge_file_storage(file, index);
    tensor->type = declared.type;
    tensor->shape = declared.shape;
    tensor->is_variable = storage == MIDGE_STORAGE_VARIABLE;
    tensor->table = midge_vector_table(file->tensors, (uint32_t)index);
}

static void read_prepared(midge_ir *ir, midge_graph *graph, int32_t index,
                          midge_ir_tensor *tensor) {
    const midge_origin origin = (midge_origin)graph->tensors[index].origin;
    if (origin == MIDGE_ORIGIN_UNSET)
        return;
    const midge_tensor prepared = midge_graph_tensor(graph, index);
    tensor->shape = prepared.shape;
    tensor->has_shape = true;
    tensor->is_constant = origin >= MIDGE_ORIGIN_CONSTANT;
    tensor->data = tensor->is_constant ? prepared.data : NULL;
    if (origin != MIDGE_ORIGIN_DEFERRED || prepared.bytes > MIDGE_IR_SMALL_BYTES)
        return;
    void *values = midge_ir_allocate(ir, prepared.bytes, 1);
    const midge_status status = values ? midge_copy_constant(graph, index, values) : ir->status;
    if (status == MIDGE_ERROR_MEMORY)
        ir->status = status;
    tensor->data = status == MIDGE_OK ? values : NULL;
}

// Gives a node the tensor with this number in its own subgraph.
typedef midge_ir_tensor *tensor_finder(midge_ir *ir, const midge_ir_node *node, int32_t index,
                                       midge_ir_tensor **known);

static midge_ir_tensor *find_own_tensor(midge_ir *ir, const midge_ir_node *node, int32_t index,
                                        midge_ir_tensor **known) {
    (void)node, (void)known;
    return &ir->tensors[index];
}

static midge_ir_tensor *find_callee_tensor(midge_ir *ir, const midge_ir_node *node, int32_t index,
                                           midge_ir_tensor **known) {
    if (!known[index]) {
        known[index] = midge_ir_new_tensor(ir, MIDGE_TYPE_NONE, &(midge_shape){0});
        read_declared(&node->graph->file, index, known[index]);
        read_prepared(ir, node->graph, index, known[index]);
    }
    return known[index];
}

// Takes a node that has its `file`, and its `graph` if it is prepared.
static void read_node(midge_ir *ir, midge_ir_node *node, tensor_finder *find,
                      midge_ir_tensor **known) {
    const midge_vector inputs = node->file.inputs, outputs = node->file.outputs;
    node->inputs =
        midge_ir_allocate(ir, (size_t)inputs.count + outputs.count, sizeof(midge_ir_tensor *));
    if (!node->inputs)
        return;
    node->opcode = midge_file_opcode(ir->file.file, node->file.opcode_index);
    node->input_count = inputs.count;
    node->output_count = outputs.count;
    node->outputs = node->inputs + inputs.count;
    bool has_variable = false;
    for (uint32_t i = 0; i < inputs.count + outputs.count; i++) {
        const int32_t index = i < inputs.count ? midge_vector_int32(inputs, i)
                                               : midge_vector_int32(outputs, i - inputs.count);
        node->inputs[i] = index < 0 ? NULL : find(ir, node, index, known);
        has_variable |= node->inputs[i] && node->inputs[i]->is_variable;
    }
    if (node->graph) {
        const midge_op_def *def = midge_graph_node(node->graph, node->index).def;
        node->is_pure = def->code >= 0 && !def->has_effects && !has_variable;
        node->is_folded = node->graph->nodes[node->index].folded;
    }
    midge_ir_link_node(ir, node);
}

void midge_ir_add_callee_node(midge_ir *ir, midge_graph *callee, uint32_t index,
                              midge_ir_tensor **tensors) {
    midge_ir_node *node = midge_ir_allocate(ir, 1, sizeof *node);
    if (!node)
        return;
    *node = (midge_ir_node){.source = ir->position->source,
                            .graph = callee,
                            .index = index,
                            .file = midge_file_node_at(&callee->file, index)};
    read_node(ir, node, find_callee_tensor, tensors);
    midge_ir_mark_changed(ir, node);
}

// A plug-in that takes fused operators lets passes rewrite the pure nodes that it claims.
static bool is_claimed(const midge_graph *graph, const midge_ir *ir, const midge_ir_node *node) {
    if (midge_find_custom_operator(ir->settings, node->opcode) >= 0)
        return true;
    uint8_t backend;
    if (!node->graph)
        return ir->file.index == graph->file.index &&
               midge_is_claimed(graph, node->index, &backend);
    const midge_node_record *record = &graph->nodes[node->index];
    return record->is_claimed &&
           !(node->is_pure && ir->settings->backends[record->backend]->wants_rewrites);
}

static void read_tensors(midge_ir *ir, midge_graph *prepared) {
    for (int32_t index = 0; index < (int32_t)ir->file.tensors.count; index++) {
        midge_ir_tensor *tensor = &ir->tensors[index];
        midge_ir_link_tensor(ir, tensor);
        read_declared(&ir->file, index, tensor);
        if (prepared)
            read_prepared(ir, prepared, index, tensor);
        tensor->is_visible = ir->settings->keep_all_tensors;
    }
    for (uint32_t i = 0; i < ir->file.outputs.count; i++)
        ir->tensors[midge_vector_int32(ir->file.outputs, i)].is_visible = true;
    const midge_vector kept = midge_kept_tensors(ir->settings, ir->file.index);
    for (uint32_t i = 0; i < kept.count; i++)
        ir->tensors[midge_vector_int32(kept, i)].is_visible = true;
}

midge_ir *midge_ir_read(midge_graph *graph, uint32_t subgraph, midge_memory *memory) {
    midge_ir *ir = midge_allocate(memory, MIDGE_LASTING, 1, sizeof *ir);
    if (!ir)
        return NULL;
    *ir = (midge_ir){.settings = graph->settings,
                     .memory = memory,
                     .file = midge_file_subgraph(graph->file.file, subgraph)};
    const uint32_t source_nodes =
        midge_file_subgraph(midge_source_file(graph), subgraph).nodes.count;
    ir->tensors = midge_ir_allocate(ir, ir->file.tensors.count, sizeof *ir->tensors);
    ir->passes = midge_ir_allocate(ir, source_nodes, sizeof *ir->passes);
    midge_ir_node *nodes = midge_ir_allocate(ir, ir->file.nodes.count, sizeof *nodes);
    if (!ir->tensors || !ir->passes || !nodes)
        return NULL;

    // The model may itself be the result of a rewrite.
    const midge_subgraph_map *earlier =
        graph->source_map ? &graph->source_map->subgraphs[subgraph] : NULL;
    for (uint32_t i = 0; earlier && i < source_nodes; i++)
        ir->passes[i] = earlier->targets[i].pass;
    midge_graph *prepared = subgraph == graph->file.index && graph->tensors ? graph : NULL;
    read_tensors(ir, prepared);
    for (uint32_t index = 0; index < ir->file.nodes.count; index++) {
        nodes[index] = (midge_ir_node){
            .source = earlier ? earlier->sources[index] : (midge_node_source){index, true},
            .graph = prepared && index < prepared->prepared ? prepared : NULL,
            .index = index,
            .file = midge_file_node_at(&ir->file, index),
        };
        read_node(ir, &nodes[index], find_own_tensor, NULL);
        nodes[index].is_claimed = !ir->status && is_claimed(graph, ir, &nodes[index]);
        nodes[index].is_pure &= !nodes[index].is_claimed;
    }
    return ir->status ? NULL : ir;
}
