#include "runtime/heap/binding.h"

#include <string.h>

#include "base/sort.h"
#include "midge/binding.h"
#include "runtime/heap/on_heap.h"

// Sizes -------------------------------------------------------------------------------------------

// Whether a tensor's size is known. False for the index -1, and for an output whose shape depends
// on data until a run has computed it.
static bool has_size(const midge_graph *graph, int32_t index) {
    return index >= 0 && graph->tensors[index].origin != MIDGE_ORIGIN_UNSET;
}

// The graph as it stands before each run.
static const midge_graph *first_range_of(const midge_program *program, midge_graph *copy) {
    if (!midge_program_awaits_data(program))
        return &program->graph;
    *copy = program->graph_after_first;
    copy->tensors = program->tensors_after_first;
    return copy;
}

static midge_status check_room(const midge_graph *graph, int32_t index, size_t bytes,
                               midge_error *error) {
    if (!has_size(graph, index))
        return MIDGE_OK;
    const midge_tensor tensor = midge_graph_tensor(graph, index);
    if (tensor.bytes <= bytes)
        return MIDGE_OK;
    return midge_tensor_fail(error, &tensor, MIDGE_ERROR_ARGUMENT,
                             "needs %zu bytes, but its buffer has %zu", tensor.bytes, bytes);
}

static midge_status check_fits(const midge_program *program, const midge_bound *bound, size_t bytes,
                               midge_error *error) {
    midge_graph copy;
    const midge_graph *graph = first_range_of(program, &copy);
    MIDGE_TRY(check_room(graph, bound->input, bytes, error));
    return check_room(graph, bound->output, bytes, error);
}

// How much of a buffer a run may touch.
static size_t bytes_in_use(const midge_graph *graph, const midge_bound *bound) {
    if (bound->output >= 0 && !has_size(graph, bound->output))
        return bound->bytes;
    const size_t input = bound->input < 0 ? 0 : midge_graph_tensor(graph, bound->input).bytes;
    const size_t output = bound->output < 0 ? 0 : midge_graph_tensor(graph, bound->output).bytes;
    return MIDGE_MAX(input, output);
}

// Binding -----------------------------------------------------------------------------------------

static void attach(midge_program *program, uint32_t number) {
    const midge_bound *bound = &program->bindings->buffers[number];
    const bool fits = check_fits(program, bound, bound->bytes, NULL) == MIDGE_OK;
    midge_program_set_region(program, MIDGE_FIXED_REGIONS + number, fits ? bound->data : NULL);
    program->bindings->is_checked = false;
}

void midge_attach_bindings(midge_program *program) {
    for (uint32_t i = 0; program->bindings && i < program->bindings->count; i++)
        attach(program, i);
}

static midge_status check_binding(const midge_binding *binding, midge_error *error) {
    if (binding->size < sizeof *binding || binding->size > 4096)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "the binding has the size %zu, expected sizeof(midge_binding)",
                          binding->size);
    for (size_t i = sizeof *binding; i < binding->size; i++) {
        if (((const uint8_t *)binding)[i])
            return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                              "the binding sets a field that Midge " MIDGE_VERSION
                              " does not have");
    }
    if (binding->kind != MIDGE_HOST_MEMORY)
        return midge_fail(error, MIDGE_ERROR_UNSUPPORTED, "memory of kind %d cannot be bound",
                          (int)binding->kind);
    if (!binding->data || binding->bytes > UINTPTR_MAX - (uintptr_t)binding->data)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "the binding's data is NULL, or runs past the end of memory");
    return MIDGE_OK;
}

// The tensor that stands for a buffer in messages.
static midge_tensor tensor_of(const midge_program *program, const midge_bound *bound) {
    return midge_graph_tensor(&program->graph, bound->input >= 0 ? bound->input : bound->output);
}

midge_status midge_bind(midge_interpreter *interpreter, size_t buffer, const midge_binding *binding,
                        midge_error *error) {
    if (!interpreter)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the interpreter is NULL");
    midge_program *program =
        interpreter->on_heap ? ((midge_heap_interpreter *)interpreter)->program : NULL;
    if (!program || !program->bindings || buffer >= program->bindings->count)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "there is no buffer %zu among the declared bound_buffers", buffer);
    midge_bound *bound = &program->bindings->buffers[buffer];
    if (binding) {
        MIDGE_TRY(check_binding(binding, error));
        if ((uintptr_t)binding->data % MIDGE_BINDING_ALIGNMENT) {
            const midge_tensor tensor = tensor_of(program, bound);
            return midge_tensor_fail(error, &tensor, MIDGE_ERROR_ARGUMENT,
                                     "needs a buffer that is aligned to %d bytes",
                                     MIDGE_BINDING_ALIGNMENT);
        }
        MIDGE_TRY(check_fits(program, bound, binding->bytes, error));
    }
    bound->data = binding ? binding->data : NULL;
    bound->bytes = binding ? binding->bytes : 0;
    attach(program, (uint32_t)buffer);
    return MIDGE_OK;
}

// Checking before a run ---------------------------------------------------------------------------

static int compare_addresses(const void *buffers, uint32_t a, uint32_t b) {
    return MIDGE_COMPARE((uintptr_t)((const midge_bound *)buffers)[a].data,
                         (uintptr_t)((const midge_bound *)buffers)[b].data);
}

static midge_status check_overlaps(const midge_program *program, midge_error *error) {
    const midge_bindings *self = program->bindings;
    const uintptr_t arena =
        (uintptr_t)midge_graph_regions(&program->graph)[MIDGE_REGION_ACTIVATIONS].base;
    midge_argsort(self->order, self->count, compare_addresses, self->buffers);
    uintptr_t previous_end = 0;
    int32_t previous_tensor = -1;
    for (uint32_t i = 0; i < self->count; i++) {
        const midge_bound *bound = &self->buffers[self->order[i]];
        const uintptr_t start = (uintptr_t)bound->data;
        const uintptr_t end = start + bytes_in_use(&program->graph, bound);
        const midge_tensor tensor = tensor_of(program, bound);
        if (start == end)
            continue;
        if (start < previous_end)
            return midge_tensor_fail(error, &tensor, MIDGE_ERROR_ARGUMENT,
                                     "has a buffer that overlaps that of tensor %d",
                                     (int)previous_tensor);
        if (start < arena + program->first_range.activation_bytes && arena < end)
            return midge_tensor_fail(error, &tensor, MIDGE_ERROR_ARGUMENT,
                                     "has a buffer that overlaps the interpreter's own memory");
        previous_end = end;
        previous_tensor = tensor.index;
    }
    return MIDGE_OK;
}

static midge_status check_buffers(const midge_program *program, midge_error *error) {
    for (uint32_t i = 0; i < program->bindings->count; i++) {
        const midge_bound *bound = &program->bindings->buffers[i];
        const midge_tensor tensor = tensor_of(program, bound);
        if (!bound->data)
            return midge_tensor_fail(error, &tensor, MIDGE_ERROR_ARGUMENT,
                                     "is declared as bound, but has been given no memory");
        MIDGE_TRY(check_fits(program, bound, bound->bytes, error));
    }
    return check_overlaps(program, error);
}

// Copying -----------------------------------------------------------------------------------------

static bool needs_copy(const midge_program *program, int32_t index, uint32_t buffer) {
    return index >= 0 && program->graph.tensors[index].place.region != MIDGE_FIXED_REGIONS + buffer;
}

midge_status midge_read_bound_inputs(const midge_program *program, midge_error *error) {
    midge_bindings *self = program->bindings;
    if (!self)
        return MIDGE_OK;
    if (!self->is_checked)
        MIDGE_TRY(check_buffers(program, error));
    self->is_checked = true;
    for (uint32_t i = 0; i < self->count; i++) {
        if (!needs_copy(program, self->buffers[i].input, i))
            continue;
        const midge_tensor input = midge_graph_tensor(&program->graph, self->buffers[i].input);
        if (input.bytes)
            memmove(input.data, self->buffers[i].data, input.bytes);
    }
    return MIDGE_OK;
}

midge_status midge_write_bound_outputs(const midge_program *program, midge_error *error) {
    const midge_bindings *self = program->bindings;
    for (uint32_t i = 0; self && i < self->count; i++) {
        const midge_bound *bound = &self->buffers[i];
        if (!needs_copy(program, bound->output, i))
            continue;
        MIDGE_TRY(check_room(&program->graph, bound->output, bound->bytes, error));
        const midge_tensor output = midge_graph_tensor(&program->graph, bound->output);
        if (output.bytes)
            memmove(bound->data, output.data, output.bytes);
    }
    return MIDGE_OK;
}

// Describing --------------------------------------------------------------------------------------

bool midge_is_in_shared_buffer(const midge_program *program, int32_t tensor) {
    const uint32_t number = program->graph.tensors[tensor].place.region - MIDGE_FIXED_REGIONS;
    return program->bindings && number < program->bindings->count &&
           midge_is_shared(&program->bindings->buffers[number]);
}

void midge_show_binding(const midge_program *program, ptrdiff_t port, midge_tensor *tensor) {
    const midge_bindings *self = program->bindings;
    if (!self)
        return;
    const midge_bound *bound = self->by_tensor[tensor->index];
    if (port >= 0)
        bound = self->by_port[port];
    else if (program->graph.tensors[tensor->index].is_input)
        bound = midge_bound_input(self, tensor->index);
    if (bound)
        tensor->data = has_size(&program->graph, tensor->index) && tensor->bytes <= bound->bytes
                           ? bound->data
                           : NULL;
}
