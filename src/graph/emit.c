#include "graph/emit.h"

#include <string.h>

#include "base/limits.h"
#include "graph/fold.h"
#include "graph/offline.h"
#include "graph/source_map.h"

enum { NODE_MASK = (1 << MIDGE_NODE_BITS) - 1, OPCODE_MASK = (1 << MIDGE_OPCODE_BITS) - 1 };

static const midge_operand no_operand = {MIDGE_REGION_NONE, 0};

static midge_operand note_failure(midge_node *node, midge_status status) {
    if (node->emit_status == MIDGE_OK)
        node->emit_status = status;
    return no_operand;
}

static void record_memory(const midge_node *node, const midge_tensor *tensor, const void *address,
                          size_t bytes) {
    midge_recorder *recorder = node->graph->settings->recorder;
    if (recorder && node->emitter)
        recorder->note(recorder, node, tensor, address, bytes);
}

midge_operand midge_operand_at(midge_node *node, void *address) {
    midge_operand place;
    if (!address || !midge_graph_place(node->graph, address, &place))
        return note_failure(node, MIDGE_ERROR_MEMORY);
    return place;
}

midge_operand midge_file_operand(midge_node *node, const void *address, size_t bytes) {
    if (!address)
        return no_operand;
    record_memory(node, NULL, address, bytes);
    midge_operand place;
    if (!midge_graph_place_in_model(node->graph, address, bytes, &place))
        return note_failure(node, MIDGE_ERROR_MEMORY);
    return place;
}

// As a step has it. A node that was inlined is an inner one too, but one that a pass made has an
// operator code that the file lacks.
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

midge_status midge_emit(midge_node *node, const midge_step_kind *kind, const void *params,
                        size_t params_size, const midge_operand *operands) {
    MIDGE_TRY(node->emit_status);
    midge_emitter *emitter = node->emitter;
    if (!emitter) {
        const midge_context context = {.regions = midge_graph_regions(node->graph),
                                       .error = node->error};
        return kind->run(&(midge_call){params, operands, &context, NULL, NULL});
    }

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
    record_memory(node, NULL, step, params_offset + params_size);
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

// Buffers -----------------------------------------------------------------------------------------

midge_buffer *midge_buffer_of(const midge_node *node, midge_operand operand) {
    if (operand.region < MIDGE_PENDING ||
        operand.region - MIDGE_PENDING < node->emitter->first_buffer)
        return NULL;
    return (midge_buffer *)node->emitter->buffers.items + (operand.region - MIDGE_PENDING);
}

midge_operand midge_scratch(midge_node *node, uint64_t bytes) {
    midge_memory *memory = node->graph->memory;
    if (bytes > INT32_MAX)
        return note_failure(
            node,
            midge_unsupported(node, "needs %llu bytes of scratch memory, and the limit is 2 GiB",
                              (unsigned long long)bytes));
    if (!node->emitter)
        return midge_operand_at(node, midge_allocate(memory, MIDGE_TEMPORARY, (size_t)bytes, 1));

    midge_list *buffers = &node->emitter->buffers;
    midge_buffer *buffer = midge_list_grow(buffers, memory, MIDGE_TEMPORARY, sizeof *buffer);
    if (!buffer)
        return note_failure(node, MIDGE_ERROR_MEMORY);
    *buffer = (midge_buffer){
        .bytes = (uint32_t)midge_round_up((size_t)bytes, midge_memory_alignment(memory)),
        .first = node->index,
        .last = node->index,
    };
    return (midge_operand){MIDGE_PENDING + buffers->count - 1, 0};
}

midge_operand midge_node_state(midge_node *node, uint64_t bytes) {
    if (bytes > INT32_MAX)
        return note_failure(
            node, midge_unsupported(node, "needs %llu bytes of state, and the limit is 2 GiB",
                                    (unsigned long long)bytes));
    const midge_cell_key key = {MIDGE_CELL_NODE, node->graph->file.index, midge_node_number(node)};
    midge_state *state = node->graph->settings->state;
    return midge_operand_at(node, state->lease
                                      ? state->lease(state, key, (size_t)bytes, node->graph->memory)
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
    const midge_tensor input = midge_node_input(node, position);
    const midge_tensor output = midge_node_output(node, 0);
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

// Constants ---------------------------------------------------------------------------------------

// `source` tells constants apart in the store: a node's number, or a tensor's.
static midge_operand derive(midge_node *node, uint32_t source, bool is_transient,
                            const midge_recipe *recipe) {
    midge_graph *graph = node->graph;
    midge_store *store = node->emitter && !is_transient ? graph->settings->store : NULL;
    void *constant = NULL;
    if (!store) {
        const midge_lifetime lifetime = node->emitter ? MIDGE_LASTING : MIDGE_TEMPORARY;
        constant = midge_allocate(graph->memory, lifetime, recipe->bytes, 1);
        if (!constant)
            return note_failure(node, MIDGE_ERROR_MEMORY);
    }
    const midge_scratch_mark mark = midge_mark_scratch(graph);
    const midge_status status = store ? store->get(store, node, source, recipe, &constant)
                                      : recipe->fill(node, recipe, constant);
    midge_release_scratch(graph, mark);
    record_memory(node, NULL, constant, recipe->bytes);
    return status == MIDGE_OK ? midge_operand_at(node, constant) : note_failure(node, status);
}

midge_operand midge_derive(midge_node *node, const midge_recipe *recipe) {
    // The store knows a node by its number in the file, which a rewritten one shares with others.
    const midge_node_source source = midge_source_of(node->graph, node->index);
    return derive(node, source.node, !source.is_copy || midge_node_has_transient_input(node),
                  recipe);
}

static midge_status fill_with_bytes(midge_node *node, const midge_recipe *recipe, void *constant) {
    (void)node;
    memcpy(constant, recipe->argument, recipe->bytes);
    return MIDGE_OK;
}

midge_operand midge_constant(midge_node *node, const void *bytes, size_t size, uint32_t variant) {
    return midge_derive(node, &(midge_recipe){fill_with_bytes, bytes, variant, size});
}

midge_operand midge_plan_constant(midge_node *node, const void *bytes, size_t size) {
    return derive(node, node->index, true, &(midge_recipe){fill_with_bytes, bytes, .bytes = size});
}

static midge_status fill_with_tensor(midge_node *node, const midge_recipe *recipe, void *constant) {
    const midge_tensor *tensor = recipe->argument;
    return midge_copy_constant(node->graph, tensor->index, constant);
}

midge_operand midge_operand_of(midge_node *node, const midge_tensor *tensor) {
    if (tensor->index < 0)
        return no_operand;
    midge_tensor_record *record = &node->graph->tensors[tensor->index];
    if (record->origin == MIDGE_ORIGIN_UNSET) // A custom operator's scratch.
        return new_buffer(node, tensor);
    if (record->origin == MIDGE_ORIGIN_RUNTIME)
        return runtime_operand(node, tensor);
    if (record->origin == MIDGE_ORIGIN_CONSTANT)
        record_memory(node, tensor, midge_address(midge_graph_regions(node->graph), record->place),
                      tensor->bytes);
    if (record->origin == MIDGE_ORIGIN_CONSTANT || record->origin == MIDGE_ORIGIN_STATE)
        return record->place;

    // A step that runs at once can use temporary memory.
    const void *data = midge_address(midge_graph_regions(node->graph), record->place);
    if (!node->emitter && data && midge_is_aligned_for(tensor->type, data))
        return record->place;

    const midge_recipe copy = {
        .fill = fill_with_tensor, .argument = tensor, .bytes = tensor->bytes};
    const midge_operand place =
        derive(node, (uint32_t)tensor->index,
               record->is_transient || !midge_is_source_tensor(node->graph, tensor->index), &copy);
    if (node->emitter && node->emit_status == MIDGE_OK) {
        record->origin = MIDGE_ORIGIN_CONSTANT;
        record->place = place;
    }
    return place;
}

midge_operand midge_input_operand(midge_node *node, uint32_t position) {
    const midge_tensor input = midge_node_input(node, position);
    return midge_operand_of(node, &input);
}

midge_operand midge_output_operand(midge_node *node, uint32_t position) {
    const midge_tensor output = midge_node_output(node, position);
    return midge_operand_of(node, &output);
}
