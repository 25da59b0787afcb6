// The part of emit.h that gives tensors and scratch memory their places.

#include "graph/emit_private.h"
#include "graph/offline.h"
#include "graph/source_map.h"

midge_buffer *midge_buffer_of(const midge_node *node, midge_operand operand) {
    if (operand.region < MIDGE_PENDING ||
        operand.region - MIDGE_PENDING < node->emitter->first_buffer)
        return NULL;
    return (midge_buffer *)node->emitter->buffers.items + (operand.region - MIDGE_PENDING);
}

midge_operand midge_scratch(midge_node *node, uint64_t bytes) {
    midge_memory *memory = node->graph->memory;
    if (bytes > INT32_MAX)
        return midge_note_failure(
            node,
            midge_unsupported(node, "needs %llu bytes of scratch memory, and the limit is 2 GiB",
                              (unsigned long long)bytes));
    if (!node->emitter)
        return midge_operand_at(node, midge_allocate(memory, MIDGE_TEMPORARY, (size_t)bytes, 1));

    midge_list *buffers = &node->emitter->buffers;
    midge_buffer *buffer = midge_list_grow(buffers, memory, MIDGE_TEMPORARY, sizeof *buffer);
    if (!buffer)
        return midge_note_failure(node, MIDGE_ERROR_MEMORY);
    *buffer = (midge_buffer){
        .bytes = (uint32_t)midge_round_up((size_t)bytes, midge_memory_alignment(memory)),
        .first = node->index,
        .last = node->index,
    };
    return (midge_operand){MIDGE_PENDING + buffers->count - 1, 0};
}

midge_operand midge_node_state(midge_node *node, uint64_t bytes) {
    if (bytes > INT32_MAX)
        return midge_note_failure(
            node, midge_unsupported(node, "needs %llu bytes of state, and the limit is 2 GiB",
                                    (unsigned long long)bytes));
    const midge_cell_key key = {MIDGE_CELL_NODE, node->graph->file.index, midge_node_number(node)};
    midge_state *state = node->graph->settings->state;
    return midge_operand_at(
        node, state->acquire_node_state
                  ? state->acquire_node_state(state, key, (size_t)bytes, node->graph->memory)
                  : midge_state_bytes(state, key, (size_t)bytes, 0));
}

static midge_operand new_buffer(midge_node *node, const midge_tensor *tensor) {
    const midge_operand place = midge_scratch(node, tensor->bytes);
    midge_buffer *buffer = midge_buffer_of(node, place);
    const int32_t offset = midge_offline_offset(node->graph, tensor);
    if (buffer && offset >= 0)
        *buffer = (midge_buffer){(uint32_t)tensor->bytes,
                                 buffer->first,
                                 buffer->last,
                                 (uint32_t)offset,
                                 .is_fixed = true,
                                 .may_cover = node->graph->tensors[tensor->index].origin ==
                                              MIDGE_ORIGIN_UNSET};
    return place;
}

static midge_operand runtime_operand(midge_node *node, const midge_tensor *tensor) {
    midge_tensor_record *record = &node->graph->tensors[tensor->index];
    if (record->place.region == MIDGE_REGION_NONE)
        record->place = new_buffer(node, tensor);
    midge_buffer *buffer = midge_buffer_of(node, record->place);
    if (buffer)
        buffer->last = MIDGE_MAX(buffer->last, MIDGE_MAX(record->last_reader, node->index));
    return record->place;
}

static bool offline_plan_lets_share(const midge_node *node, const midge_tensor *a,
                                    const midge_tensor *b) {
    return midge_offline_offset(node->graph, a) == midge_offline_offset(node->graph, b);
}

static void share_place(midge_node *node, const midge_tensor *output, const midge_tensor *input) {
    node->graph->tensors[output->index].place = midge_operand_of(node, input);
    midge_operand_of(node, output);
}

bool midge_alias(midge_node *node, const midge_tensor *output, const midge_tensor *input) {
    if (!node->emitter || midge_node_is_variable(node, input) ||
        !offline_plan_lets_share(node, output, input))
        return false;
    // An output that the caller sees must not change when the caller sets an input.
    const midge_buffer *buffer = midge_buffer_of(node, midge_operand_of(node, input));
    if (node->graph->tensors[output->index].last_reader == MIDGE_FOREVER &&
        (!buffer || buffer->last == MIDGE_FOREVER))
        return false;
    share_place(node, output, input);
    return true;
}

void midge_overwrite(midge_node *node, const midge_tensor *output, const midge_tensor *input) {
    if (!node->emitter || output->bytes != input->bytes ||
        !offline_plan_lets_share(node, output, input) ||
        node->graph->tensors[output->index].place.region != MIDGE_REGION_NONE)
        return;
    const midge_buffer *buffer = midge_buffer_of(node, midge_operand_of(node, input));
    if (buffer && buffer->last == node->index)
        share_place(node, output, input);
}

void midge_overwrite_input(midge_node *node, uint32_t position) {
    midge_tensor input, output;
    midge_node_read_tensor(node, midge_node_input_index(node, position), &input);
    midge_node_read_tensor(node, midge_node_output_index(node, 0), &output);
    midge_overwrite(node, &output, &input);
}

void midge_allow_overlap(midge_node *node, midge_operand output, midge_operand input,
                         midge_overlap overlap) {
    midge_buffer *written = midge_buffer_of(node, output);
    const midge_buffer *read = midge_buffer_of(node, input);
    if (!written || !read || read->last != node->index || input.offset ||
        written - read > UINT16_MAX)
        return;
    written->overlapped = (uint16_t)(written - read);
    written->overlap = overlap;
}

midge_operand midge_operand_of(midge_node *node, const midge_tensor *tensor) {
    if (tensor->index < 0)
        return MIDGE_NO_OPERAND;
    midge_tensor_record *record = &node->graph->tensors[tensor->index];
    if (record->origin == MIDGE_ORIGIN_UNSET) // A custom operator's scratch.
        return new_buffer(node, tensor);
    if (record->origin == MIDGE_ORIGIN_RUNTIME)
        return runtime_operand(node, tensor);
    if (record->origin == MIDGE_ORIGIN_CONSTANT)
        midge_record_memory(node, tensor,
                            midge_address(midge_graph_regions(node->graph), record->place),
                            tensor->bytes);
    if (record->origin == MIDGE_ORIGIN_CONSTANT || record->origin == MIDGE_ORIGIN_STATE)
        return record->place;
    return midge_copied_constant(node, tensor);
}

static midge_operand operand_numbered(midge_node *node, int32_t index) {
    midge_tensor tensor;
    midge_node_read_tensor(node, index, &tensor);
    return midge_operand_of(node, &tensor);
}

midge_operand midge_input_operand(midge_node *node, uint32_t position) {
    return operand_numbered(node, midge_node_input_index(node, position));
}

midge_operand midge_output_operand(midge_node *node, uint32_t position) {
    return operand_numbered(node, midge_node_output_index(node, position));
}
