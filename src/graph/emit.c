// The part of emit.h that adds steps to the plan.

#include "graph/emit.h"

#include <string.h>

#include "base/limits.h"
#include "graph/emit_private.h"
#include "graph/source_map.h"

enum { NODE_MASK = (1 << MIDGE_NODE_BITS) - 1, OPCODE_MASK = (1 << MIDGE_OPCODE_BITS) - 1 };

midge_operand midge_note_failure(midge_node *node, midge_status status) {
    if (node->emit_status == MIDGE_OK)
        node->emit_status = status;
    return MIDGE_NO_OPERAND;
}

void midge_record_memory(const midge_node *node, const midge_tensor *tensor, const void *address,
                         size_t bytes) {
    midge_recorder *recorder = node->graph->settings->recorder;
    if (recorder && node->emitter)
        recorder->note(recorder, node, tensor, address, bytes);
}

midge_operand midge_operand_at(midge_node *node, void *address) {
    midge_operand place;
    if (!address || !midge_graph_place(node->graph, address, &place))
        return midge_note_failure(node, MIDGE_ERROR_MEMORY);
    return place;
}

midge_operand midge_file_operand(midge_node *node, const void *address, size_t bytes) {
    if (!address)
        return MIDGE_NO_OPERAND;
    midge_record_memory(node, NULL, address, bytes);
    midge_operand place;
    if (!midge_graph_place_in_model(node->graph, address, bytes, &place))
        return midge_note_failure(node, MIDGE_ERROR_MEMORY);
    return place;
}

// The value for step->inner_opcode: 1 + the index of the node's operator code, if the node came
// from a called subgraph, even one that was inlined. Otherwise 0. It is also 0 for an operator code
// that a pass added, since the file lacks that code.
static uint32_t inner_opcode(const midge_node *node) {
    const midge_graph *graph = node->graph;
    const uint32_t code = node->file.opcode_index;
    bool is_inner = graph->caller != NULL;
    if (!midge_source_of(graph, node->index).is_copy) {
        const midge_subgraph source = midge_source_subgraph(graph);
        is_inner =
            code < midge_file_vector(source.file, TFL_MODEL_OPERATOR_CODES).count &&
            (is_inner || code != midge_file_node_at(&source, midge_node_number(node)).opcode_index);
    }
    return is_inner && code < OPCODE_MASK ? code + 1 : 0;
}

static MIDGE_OWN_FRAME midge_status run_at_once(const midge_node *node, const midge_step_kind *kind,
                                                const void *params, const midge_operand *operands) {
    const midge_context context = {.regions = midge_graph_regions(node->graph),
                                   .error = node->error};
    return kind->run(&(midge_call){params, operands, &context, NULL, NULL});
}

midge_status midge_emit(midge_node *node, const midge_step_kind *kind, const void *params,
                        size_t params_size, const midge_operand *operands) {
    MIDGE_TRY(node->emit_status);
    midge_emitter *emitter = node->emitter;
    if (!emitter)
        return run_at_once(node, kind, params, operands);

    const size_t params_offset = midge_step_params_offset(kind);
    midge_step *step =
        midge_allocate(node->graph->memory, MIDGE_LASTING, 1, params_offset + params_size);
    if (!step)
        return MIDGE_ERROR_MEMORY;
    step->kind = kind;
    step->next = NULL;
    _Static_assert(MIDGE_MAX_NODES <= NODE_MASK + 1, "a step must be able to name any node");
    step->node =
        (node->graph->caller ? node->graph->outer_node : midge_node_number(node)) & NODE_MASK;
    step->inner_opcode = inner_opcode(node) & OPCODE_MASK;
    memcpy(step->operands, operands, kind->operand_count * sizeof *operands);
    if (params_size)
        memcpy((uint8_t *)step + params_offset, params, params_size);
    midge_emitter_append(emitter, step, step, 1);
    midge_record_memory(node, NULL, step, params_offset + params_size);
    return MIDGE_OK;
}

void midge_emitter_append(midge_emitter *emitter, midge_step *first, midge_step *last,
                          uint32_t count) {
    if (count == 0)
        return;
    *(emitter->last ? &emitter->last->next : &emitter->first) = first;
    emitter->last = last;
    emitter->step_count += count;
}

midge_block_start midge_begin_block(const midge_node *node) {
    return (midge_block_start){node->emitter->last, node->emitter->step_count};
}

void midge_end_block(const midge_node *node, midge_block_start start) {
    const uint32_t count = node->emitter->step_count - start.steps_before;
    memcpy((uint8_t *)start.step + midge_step_params_offset(start.step->kind), &count,
           sizeof count);
}
