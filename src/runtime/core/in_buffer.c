// Making an interpreter in a caller's buffer. The graph lives where the activations later go.

#include <string.h>

#include "graph/emit.h"
#include "graph/offline.h"
#include "plan/backend.h"
#include "plan/plan.h"
#include "runtime/core/interpreter.h"
#include "runtime/core/settings.h"

// These sizes are the same on every machine, so a model needs the same size of buffer on all.
_Static_assert(sizeof(midge_buffer_interpreter) == 80, "the size depends on the machine");
_Static_assert(sizeof(midge_tensor_record) == 24, "the size depends on the machine");
_Static_assert(sizeof(midge_node_record) == 16, "the size depends on the machine");
_Static_assert(sizeof(midge_buffer) == 32, "the size depends on the machine");
_Static_assert(sizeof(midge_cell) == 72, "the size depends on the machine");
_Static_assert(sizeof(midge_region) == 8, "the size depends on the machine");
_Static_assert(offsetof(midge_step, operands) == 20, "the size depends on the machine");

static size_t port_count(const midge_entry *entry) {
    return (size_t)entry->inputs.count + entry->outputs.count;
}

static midge_status keep_ports(const midge_graph *graph, const midge_entry *entry,
                               midge_tensor_record *ports) {
    for (size_t i = 0; i < port_count(entry); i++) {
        ports[i] = graph->tensors[midge_entry_port(entry, i).tensor];
        if (!ports[i].shape)
            continue;
        const size_t bytes = (size_t)(1 + ports[i].shape[0]) * sizeof(int32_t);
        int32_t *shape = midge_allocate(graph->memory, MIDGE_LASTING, bytes, 1);
        if (!shape)
            return MIDGE_ERROR_MEMORY;
        ports[i].shape = memcpy(shape, ports[i].shape, bytes);
    }
    return MIDGE_OK;
}

static midge_status keep_cells(const midge_state *state, midge_buffer_interpreter *self) {
    const uint8_t *base = state->memory->buffer;
    midge_cell_extent *extents =
        midge_allocate(state->memory, MIDGE_LASTING, state->cells.count, sizeof *extents);
    if (!extents)
        return MIDGE_ERROR_MEMORY;
    self->cells_offset = (uint32_t)((const uint8_t *)extents - base);
    for (uint32_t i = 0; i < state->cells.count; i++) {
        const midge_cell *cell = midge_state_cell(state, i);
        if (cell->data)
            extents[self->cell_count++] =
                (midge_cell_extent){(uint32_t)((const uint8_t *)cell->data - base), cell->bytes,
                                    cell->key.kind == MIDGE_CELL_INSTANCE ? -1 : cell->initial};
    }
    return MIDGE_OK;
}

// An offline plan is for the file's shapes, and for nodes that run in the file's order.
static bool can_follow_offline_plan(const midge_options *options, const midge_settings *settings) {
    for (uint32_t i = 0; i < settings->backend_count; i++) {
        if (settings->backends[i]->moves_nodes)
            return false;
    }
    return !options->input_shapes && !settings->max_tensor_bytes && !settings->recorder;
}

midge_status midge_plan_in_buffer(midge_file file, const midge_options *given,
                                  midge_recorder *recorder, midge_memory *memory,
                                  midge_buffer_plan *planned, midge_error *error) {
    midge_options options;
    midge_settings *settings = &planned->settings;
    MIDGE_TRY(midge_copy_options(given, &options, error));
    MIDGE_TRY(midge_read_settings(&options, settings, error));
    MIDGE_TRY(midge_find_signature(file, options.signature, &planned->signature, error));
    if (settings->threads > 1 || settings->keep_all_tensors || options.share_state_with)
        return midge_fail(
            error, MIDGE_ERROR_ARGUMENT,
            "threads, keep_all_tensors and share_state_with need an interpreter on the heap");
    if (MIDGE_HOSTED && options.bound_buffer_count)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "bound_buffers needs an interpreter on the heap");

    const midge_buffer_interpreter *earlier = (const void *)options.share_activations_with;
    if (earlier && earlier->base.on_heap)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "share_activations_with must be an interpreter in a buffer");
    if (earlier && !midge_allocate(memory, MIDGE_LASTING, earlier->lasting_bytes, 1))
        return MIDGE_ERROR_MEMORY;
    planned->earlier = earlier;

    MIDGE_TRY(midge_open_extensions(&options, settings, memory, error));
    planned->state = (midge_state){.memory = memory};
    settings->recorder = recorder;
    settings->state = &planned->state;
    planned->entry = midge_file_entry(file, planned->signature);
    planned->graph = (midge_graph){.settings = settings, .memory = memory, .error = error};
    MIDGE_TRY(midge_start_entry(&planned->graph, &planned->entry, options.input_shapes));
    if (can_follow_offline_plan(&options, settings))
        MIDGE_TRY(midge_follow_offline_plan(&planned->graph));
    return midge_plan_range(&planned->graph, &planned->plan);
}

static midge_status finish(const midge_buffer_plan *planned, bool *is_exact,
                           midge_interpreter **interpreter) {
    const midge_graph *graph = &planned->graph;
    const midge_entry *entry = &planned->entry;
    midge_memory *memory = graph->memory;
    midge_buffer_interpreter *self = midge_allocate(
        memory, MIDGE_LASTING, 1, sizeof *self + port_count(entry) * sizeof self->ports[0]);
    if (!self)
        return MIDGE_ERROR_MEMORY;
    *self = (midge_buffer_interpreter){
        .base = {.file = graph->file.file, .signature = planned->signature},
        .steps = planned->plan.steps,
        .regions = graph->regions.items,
        .kernels = graph->kernels,
        .custom_operators = planned->settings.custom_operators,
        .cleanups = memory->cleanups,
    };
    MIDGE_TRY(keep_ports(graph, entry, self->ports));
    MIDGE_TRY(keep_cells(&planned->state, self));

    *is_exact = true;
    midge_memory_rewind(memory, MIDGE_TEMPORARY, 0);
    self->lasting_bytes = (uint32_t)memory->used[MIDGE_LASTING];
    self->activation_bytes = MIDGE_MAX(planned->plan.activation_bytes,
                                       planned->earlier ? planned->earlier->activation_bytes : 0);
    uint8_t *activations = midge_allocate(memory, MIDGE_TEMPORARY, self->activation_bytes, 1);
    if (!activations)
        return MIDGE_ERROR_MEMORY;
    midge_graph_regions(graph)[MIDGE_REGION_ACTIVATIONS].base = activations;
    for (size_t i = 0; i < entry->inputs.count; i++) {
        const midge_tensor input = midge_input(&self->base, i);
        midge_clear_input(&entry->subgraph, &input);
    }
    midge_review_plugins(&planned->settings);
    *interpreter = &self->base;
    return MIDGE_OK;
}

midge_status midge_build_in_buffer(midge_file file, const midge_options *given,
                                   midge_recorder *recorder, midge_memory *memory, bool *is_exact,
                                   midge_interpreter **interpreter, midge_error *error) {
    *is_exact = false;
    midge_buffer_plan planned;
    midge_status status = midge_plan_in_buffer(file, given, recorder, memory, &planned, error);
    if (status == MIDGE_OK)
        status = finish(&planned, is_exact, interpreter);
    if (status != MIDGE_OK)
        midge_clean_up(&memory->cleanups, 0);
    return status;
}

static midge_status check_same_buffer(const midge_options *given, const midge_memory *memory,
                                      midge_error *error) {
    midge_options options;
    MIDGE_TRY(midge_copy_options(given, &options, error));
    const midge_buffer_interpreter *earlier = (const void *)options.share_activations_with;
    if (!earlier || earlier->base.on_heap ||
        (earlier->regions[MIDGE_REGION_DERIVED].base == memory->buffer &&
         earlier->regions[MIDGE_REGION_ACTIVATIONS].base + earlier->activation_bytes ==
             memory->buffer + memory->capacity))
        return MIDGE_OK;
    return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                      "share_activations_with was made in another buffer, or with another size");
}

midge_status midge_interpreter_create_in(void *buffer, size_t buffer_size, const void *model_bytes,
                                         size_t model_size, const midge_options *options,
                                         midge_interpreter **interpreter, midge_error *error) {
    if (interpreter)
        *interpreter = NULL;
    if (!buffer || !model_bytes || !interpreter)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "the buffer, the model or the result is NULL");
    midge_file file;
    MIDGE_TRY(midge_file_read(model_bytes, model_size, &file, error));
    MIDGE_TRY(midge_file_check_for_buffer(model_size, error));

    const size_t skipped = (size_t)(0 - (uintptr_t)buffer) % MIDGE_BUFFER_ALIGNMENT;
    const size_t start = MIDGE_MIN(skipped, buffer_size);
    midge_memory memory = midge_memory_in_buffer((uint8_t *)buffer + start, buffer_size - start);
    MIDGE_TRY(check_same_buffer(options, &memory, error));
    bool is_exact;
    const midge_status status =
        midge_build_in_buffer(file, options, NULL, &memory, &is_exact, interpreter, error);
    if ((status != MIDGE_OK && status != MIDGE_ERROR_MEMORY) || !error)
        return status;

    const size_t needed = MIDGE_MIN(memory.peak, SIZE_MAX - skipped) + skipped;
    if (status != MIDGE_OK)
        (void)midge_fail(error, status, "the buffer has %zu bytes, and the model needs %s%zu",
                         buffer_size, is_exact ? "" : "at least ", needed);
    error->bytes_needed = needed;
    error->bytes_are_exact = is_exact;
    return status;
}
