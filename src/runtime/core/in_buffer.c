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
static bool can_follow_offline_plan(const midge_buffer_plan *planned) {
    const midge_settings *settings = &planned->settings;
    for (uint32_t i = 0; i < settings->backend_count; i++) {
        if (settings->backends[i]->moves_nodes)
            return false;
    }
    return !planned->input_shapes && !settings->max_tensor_bytes &&
           (!settings->recorder || planned->graph.memory->is_for_npu);
}

static MIDGE_OWN_FRAME midge_status read_options(midge_file file, const midge_options *given,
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
    memory->is_for_npu = earlier && earlier->base.is_for_npu; // Their activations must coincide.

    MIDGE_TRY(midge_open_extensions(&options, settings, memory, error));
    planned->state = (midge_state){.memory = memory};
    settings->recorder = recorder;
    settings->state = &planned->state;
    planned->graph = (midge_graph){.settings = settings, .memory = memory, .error = error};
    planned->input_shapes = options.input_shapes;
    return MIDGE_OK;
}

static MIDGE_OWN_FRAME midge_status start_graph(midge_file file, midge_buffer_plan *planned) {
    const midge_entry entry = midge_file_entry(file, planned->signature);
    MIDGE_TRY(midge_start_entry(&planned->graph, &entry, planned->input_shapes));
    return can_follow_offline_plan(planned) ? midge_follow_offline_plan(&planned->graph) : MIDGE_OK;
}

midge_status midge_plan_in_buffer(midge_file file, const midge_options *given,
                                  midge_recorder *recorder, midge_memory *memory,
                                  midge_buffer_plan *planned, midge_error *error) {
    MIDGE_TRY(read_options(file, given, recorder, memory, planned, error));
    MIDGE_TRY(start_graph(file, planned));
    MIDGE_TRY(midge_graph_prepare(&planned->graph));
    return midge_plan_first_range(&planned->graph, &planned->plan);
}

// Keeps what a run needs of the plan. The activations have no memory yet.
static MIDGE_OWN_FRAME midge_status keep_plan(const midge_buffer_plan *planned,
                                              midge_buffer_interpreter **kept) {
    const midge_graph *graph = &planned->graph;
    const midge_entry entry = midge_file_entry(graph->file.file, planned->signature);
    midge_memory *memory = graph->memory;
    midge_buffer_interpreter *self = midge_allocate(
        memory, MIDGE_LASTING, 1, sizeof *self + port_count(&entry) * sizeof self->ports[0]);
    if (!self)
        return MIDGE_ERROR_MEMORY;
    *self = (midge_buffer_interpreter){
        .base = {.file = graph->file.file,
                 .signature = planned->signature,
                 .is_for_npu = memory->is_for_npu},
        .steps = planned->plan.steps,
        .regions = graph->regions.items,
        .kernels = graph->kernels,
        .custom_operators = planned->settings.custom_operators,
        .cleanups = memory->cleanups,
    };
    MIDGE_TRY(keep_ports(graph, &entry, self->ports));
    MIDGE_TRY(keep_cells(&planned->state, self));
    self->lasting_bytes = (uint32_t)memory->used[MIDGE_LASTING];
    self->activation_bytes = MIDGE_MAX(planned->plan.activation_bytes,
                                       planned->earlier ? planned->earlier->activation_bytes : 0);
    *kept = self;
    return MIDGE_OK;
}

// Gives the activations the memory that the graph had.
static MIDGE_OWN_FRAME midge_status place_activations(midge_buffer_interpreter *self,
                                                      midge_memory *memory) {
    midge_memory_rewind(memory, MIDGE_TEMPORARY, 0);
    // The slack is always counted, so that the buffer's least size does not depend on its address.
    const size_t alignment = midge_memory_alignment(memory);
    const size_t slack = alignment - MIDGE_BUFFER_ALIGNMENT;
    uint8_t *activations = midge_allocate(
        memory, MIDGE_TEMPORARY, midge_saturate_size((uint64_t)self->activation_bytes + slack), 1);
    if (!activations)
        return MIDGE_ERROR_MEMORY;
    activations += (0 - (uintptr_t)activations) % alignment;
    ((midge_region *)self->regions)[MIDGE_REGION_ACTIVATIONS].base = activations;
    const midge_entry entry = midge_file_entry(self->base.file, self->base.signature);
    for (size_t i = 0; i < entry.inputs.count; i++) {
        const midge_tensor input = midge_input(&self->base, i);
        midge_clear_input(&entry.subgraph, &input);
    }
    return MIDGE_OK;
}

// Ends a build whose planning gave `status`. If `planned` is just past the end of `memory`, `lent`
// is the size of that place, which the activations get back.
static midge_status finish(const midge_buffer_plan *planned, midge_status status,
                           midge_memory *memory, size_t lent, bool *is_exact,
                           midge_interpreter **interpreter) {
    midge_buffer_interpreter *self = NULL;
    if (status == MIDGE_OK)
        status = keep_plan(planned, &self);
    memory->capacity += lent;
    *is_exact = status == MIDGE_OK;
    if (status == MIDGE_OK)
        status = place_activations(self, memory);
    if (status == MIDGE_OK)
        *interpreter = &self->base;
    else
        midge_clean_up(&memory->cleanups, 0);
    return status;
}

MIDGE_OWN_FRAME midge_status midge_build_in_buffer(midge_file file, const midge_options *given,
                                                   midge_recorder *recorder, midge_memory *memory,
                                                   bool *is_exact, midge_interpreter **interpreter,
                                                   midge_error *error) {
    midge_buffer_plan planned;
    const midge_status status =
        midge_plan_in_buffer(file, given, recorder, memory, &planned, error);
    MIDGE_TRY(finish(&planned, status, memory, 0, is_exact, interpreter));
    midge_review_plugins(&planned.settings);
    return MIDGE_OK;
}

// A device's stack is small, so there the midge_buffer_plan goes at the end of the buffer. That
// must not raise the least size of buffer, so if the planning then runs out of room, it starts
// again with the midge_buffer_plan on the stack.
enum { PLAN_BYTES = sizeof(midge_buffer_plan) };
_Static_assert(PLAN_BYTES % MIDGE_BUFFER_ALIGNMENT == 0, "the buffer's end must stay aligned");

static midge_status build_with_little_stack(midge_file file, const midge_options *given,
                                            midge_memory *memory, bool *is_exact,
                                            midge_interpreter **interpreter, midge_error *error) {
    memory->capacity -= PLAN_BYTES;
    midge_buffer_plan *planned = (void *)(memory->buffer + memory->capacity);
    midge_status status = midge_plan_in_buffer(file, given, NULL, memory, planned, error);
    status = finish(planned, status, memory, PLAN_BYTES, is_exact, interpreter);
    if (status != MIDGE_ERROR_MEMORY || *is_exact)
        return status;
    midge_memory_release(memory);
    memory->peak = 0;
    return midge_build_in_buffer(file, given, NULL, memory, is_exact, interpreter, error);
}

static bool is_in_buffer(const midge_buffer_interpreter *self, const midge_memory *memory) {
    const uintptr_t end =
        (uintptr_t)self->regions[MIDGE_REGION_ACTIVATIONS].base + self->activation_bytes;
    const size_t slack = self->base.is_for_npu ? MIDGE_NPU_ALIGNMENT - MIDGE_BUFFER_ALIGNMENT : 0;
    return self->regions[MIDGE_REGION_DERIVED].base == memory->buffer &&
           (uintptr_t)(memory->buffer + memory->capacity) - end <= slack;
}

// Checks that an interpreter to share with is in this buffer, and decides whether to call
// build_with_little_stack. Custom operators and plug-ins rule that out, since they may allocate
// memory of their own each time that they are prepared.
static MIDGE_OWN_FRAME midge_status check_buffer(const midge_options *given,
                                                 const midge_memory *memory, bool *saves_stack,
                                                 midge_error *error) {
    midge_options options;
    MIDGE_TRY(midge_copy_options(given, &options, error));
    const midge_buffer_interpreter *earlier = (const void *)options.share_activations_with;
    const bool shares = earlier && !earlier->base.on_heap;
    if (shares && !is_in_buffer(earlier, memory))
        return midge_fail(
            error, MIDGE_ERROR_ARGUMENT,
            "share_activations_with was made in another buffer, or with another size");
    *saves_stack = !(options.custom_operators && *options.custom_operators) &&
                   !(options.plugins && *options.plugins) &&
                   memory->capacity - (shares ? earlier->lasting_bytes : 0) >= PLAN_BYTES;
    return MIDGE_OK;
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
    bool saves_stack, is_exact;
    MIDGE_TRY(check_buffer(options, &memory, &saves_stack, error));
    const midge_status status =
        !MIDGE_HOSTED && saves_stack
            ? build_with_little_stack(file, options, &memory, &is_exact, interpreter, error)
            : midge_build_in_buffer(file, options, NULL, &memory, &is_exact, interpreter, error);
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
