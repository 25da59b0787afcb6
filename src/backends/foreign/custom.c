// Custom operators that the caller supplies. One registration serves them all.

#include <string.h>

#include "backends/foreign/handover.h"
#include "backends/foreign/operation.h"
#include "graph/table.h"
#include "midge/operators.h"
#include "steps/control/foreign.h"

typedef struct {
    MIDGE_WIDE(const void *, params);
    _Alignas(8) uint64_t state_bytes;
    uint64_t scratch_bytes;
} needs;

static uint32_t number_of(const midge_node *node) {
    const midge_opcode opcode = midge_file_opcode(node->graph->file.file, node->file.opcode_index);
    return (uint32_t)midge_find_custom_operator(node->graph->settings, opcode);
}

static midge_status prepare_custom_operator(midge_node *node) {
    midge_graph *graph = node->graph;
    const midge_custom_operator *code = graph->settings->custom_operators[number_of(node)];
    const midge_node_view view = midge_view_node(graph, node->index, node);
    midge_shape *shapes = midge_declared_output_shapes(node);
    void *params = midge_allocate(graph->memory, MIDGE_TEMPORARY, code->params_bytes, 1);
    if (!shapes || !params)
        return MIDGE_ERROR_MEMORY;

    if (!code->prepare && midge_has_free_output(node) && midge_has_reshaped_input(node))
        return midge_unsupported(node, "has no prepare function to shape its outputs for an input "
                                       "whose shape is not the file's");
    MIDGE_TRY(code->prepare ? midge_expand_constants(node) : MIDGE_OK);
    midge_custom_preparation preparation = {&view.base, code->user, shapes,
                                            memset(params, 0, code->params_bytes)};
    const char *reason = code->prepare ? code->prepare(&preparation) : NULL;
    if (MIDGE_HOSTED && reason == midge_reason_needs_data)
        return MIDGE_NEEDS_DATA;
    if (reason)
        return midge_fail(node->error, midge_status_of_reason(reason), "%s", reason);
    *(needs *)node->options =
        (needs){.params = params, preparation.state_bytes, preparation.scratch_bytes};
    return graph->nodes[node->index].folded ? MIDGE_OK : midge_set_foreign_outputs(node, shapes);
}

static void free_instance(void *cell) {
    const midge_custom_instance *instance = cell;
    if (instance->owner && instance->owner->free)
        instance->owner->free(instance->owner->user, instance->data);
}

static midge_operand instance_operand(midge_node *node) {
    midge_state *state = node->graph->settings->state;
    const midge_cell_key key = {MIDGE_CELL_INSTANCE, node->graph->file.index,
                                midge_node_number(node)};
    uint32_t number;
    if (!midge_state_find(state, key, &number))
        return midge_operand_at(node, NULL);
    midge_cell *cell = midge_state_cell(state, number);
    if (!cell->data && midge_state_allocate(state, cell, sizeof(midge_custom_instance)) &&
        !midge_add_cleanup(state->memory, free_instance, cell->data))
        midge_state_empty(state, cell);
    return midge_operand_at(node, cell->data);
}

static bool covers(const midge_buffer *scratch, const midge_buffer *buffer) {
    return buffer->is_fixed && !buffer->may_cover && buffer->offset >= scratch->offset &&
           buffer->offset + buffer->bytes <= scratch->offset + scratch->bytes;
}

// An operator from Vela, Arm's compiler for Ethos-U, is a whole network, so its offline plan may
// put outputs where inputs were. An output that lies inside the scratch tensor needs no memory of
// its own while the node runs, so its lifetime starts at the next node.
static void postpone_covered_outputs(const midge_node *node, uint32_t first_buffer) {
    const midge_list *list = &node->emitter->buffers;
    midge_buffer *buffers = list->items;
    for (uint32_t scratch = first_buffer; scratch < list->count; scratch++) {
        for (uint32_t i = first_buffer; buffers[scratch].may_cover && i < list->count; i++) {
            if (covers(&buffers[scratch], &buffers[i])) {
                buffers[i].first = node->index + 1;
                buffers[i].last = MIDGE_MAX(buffers[i].last, buffers[i].first);
            }
        }
    }
}

// Returns the options from the user's file rather than from a rewritten model. An instance may keep
// a pointer to them, and it outlives the rewritten model.
static midge_vector options_in_users_file(const midge_node *node) {
    if (!midge_is_rewritten(node->graph))
        return midge_custom_options(node);
    const midge_string options =
        midge_view_node(node->graph, node->index, NULL).base.custom_options;
    return (midge_vector){(const uint8_t *)options.bytes, (uint32_t)options.size};
}

static midge_status lower_custom_operator(midge_node *node) {
    const needs *own = node->options;
    const midge_vector options = options_in_users_file(node);
    const midge_custom_params params = {number_of(node), node->file.inputs.count,
                                        node->file.outputs.count, options.count};
    const midge_custom_operator *code = node->graph->settings->custom_operators[params.number];
    const uint32_t count = params.input_count + params.output_count;

    midge_operand operands[MIDGE_CUSTOM_OPERANDS];
    operands[MIDGE_CUSTOM_TENSORS] = midge_scratch(node, (uint64_t)count * MIDGE_TENSOR_ROOM);
    operands[MIDGE_CUSTOM_PARAMS] = midge_plan_constant(node, own->params, code->params_bytes);
    operands[MIDGE_CUSTOM_STATE] = midge_node_state(node, own->state_bytes);
    operands[MIDGE_CUSTOM_SCRATCH] = midge_scratch(node, own->scratch_bytes);
    operands[MIDGE_CUSTOM_INSTANCE] = instance_operand(node);
    operands[MIDGE_CUSTOM_OPTIONS] = midge_file_operand(node, options.items, options.count);
    const uint32_t first_buffer = node->emitter->buffers.count;
    midge_handover handover = {node, NULL, params.input_count, count};
    MIDGE_TRY(midge_hand_over(&handover, operands[MIDGE_CUSTOM_TENSORS]));
    postpone_covered_outputs(node, first_buffer);
    MIDGE_TRY(midge_emit(node, &midge_step_custom, &params, sizeof params, operands));
    return midge_take_back(&handover);
}

static midge_status take_list(const midge_options *options, midge_settings *settings,
                              midge_memory *memory, midge_error *error) {
    for (size_t i = 0; options->custom_operators && options->custom_operators[i]; i++) {
        const midge_custom_operator *code = options->custom_operators[i];
        if (code->size < offsetof(midge_custom_operator, is_npu) || !code->name || !code->run)
            return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                              "custom operator %zu lacks its size, its name or its run function",
                              i);
        memory->is_for_npu |= code->size > offsetof(midge_custom_operator, is_npu) && code->is_npu;
    }
    settings->custom_operators = options->custom_operators;
    settings->name_of = midge_opcode_name;
    return MIDGE_OK;
}

static const midge_op_def definition = {MIDGE_CODE_CALLERS,
                                        {0, MIDGE_ANY_COUNT - 1, MIDGE_ANY_COUNT},
                                        .has_effects = true,
                                        .options_size = sizeof(needs),
                                        .prepare = prepare_custom_operator};

const midge_operator midge_op_custom = {&definition, .lower = lower_custom_operator,
                                        .open = take_list};
