#include "runtime/core/interpreter.h"

#include <string.h>

#include "midge/trace.h"

static const midge_tensor no_tensor = {.index = -1};

const char *midge_version(void) {
    return MIDGE_VERSION;
}

static const midge_buffer_interpreter *in_buffer(const midge_interpreter *interpreter) {
    return (const midge_buffer_interpreter *)interpreter;
}

static midge_entry entry_of(const midge_interpreter *interpreter) {
    return midge_file_entry(interpreter->file, interpreter->signature);
}

size_t midge_input_count(const midge_interpreter *interpreter) {
    return interpreter ? entry_of(interpreter).inputs.count : 0;
}

size_t midge_output_count(const midge_interpreter *interpreter) {
    return interpreter ? entry_of(interpreter).outputs.count : 0;
}

static midge_tensor port_tensor(const midge_interpreter *interpreter, size_t number) {
    const midge_entry entry = entry_of(interpreter);
    const midge_port port = midge_entry_port(&entry, number);
    midge_tensor tensor =
        interpreter->on_heap
            ? midge_graph_tensor(interpreter->on_heap->graph(interpreter), port.tensor)
            : midge_describe(&entry.subgraph, port.tensor, &in_buffer(interpreter)->ports[number],
                             in_buffer(interpreter)->regions);
    if (port.alias)
        tensor.name = port.alias;
    if (MIDGE_HOSTED && interpreter->on_heap)
        interpreter->on_heap->show_binding(interpreter, (ptrdiff_t)number, &tensor);
    return tensor;
}

midge_tensor midge_input(const midge_interpreter *interpreter, size_t position) {
    return position < midge_input_count(interpreter) ? port_tensor(interpreter, position)
                                                     : no_tensor;
}

midge_tensor midge_output(const midge_interpreter *interpreter, size_t position) {
    if (position >= midge_output_count(interpreter))
        return no_tensor;
    return port_tensor(interpreter, midge_input_count(interpreter) + position);
}

midge_tensor midge_tensor_at(const midge_interpreter *interpreter, int32_t index) {
    if (!interpreter)
        return no_tensor;
    const midge_entry entry = entry_of(interpreter);
    const midge_subgraph file = entry.subgraph;
    if (index < 0 || (uint32_t)index >= file.tensors.count)
        return no_tensor;

    const midge_graph *graph =
        interpreter->on_heap ? interpreter->on_heap->graph(interpreter) : NULL;
    const midge_tensor_record *record = graph ? &graph->tensors[index] : NULL;
    if (record && record->origin != MIDGE_ORIGIN_UNSET &&
        (record->last_reader == MIDGE_FOREVER || record->origin == MIDGE_ORIGIN_STATE)) {
        midge_tensor tensor = midge_graph_tensor(graph, index);
        if (MIDGE_HOSTED)
            interpreter->on_heap->show_binding(interpreter, -1, &tensor);
        return tensor;
    }
    for (size_t port = 0; port < entry.inputs.count + (graph ? 0 : entry.outputs.count); port++) {
        if (midge_entry_port(&entry, port).tensor == index)
            return port_tensor(interpreter, port);
    }
    // The memory of any other tensor is reused during a run, so it has valid data only if it is a
    // constant in the file.
    midge_tensor tensor = midge_file_tensor(&file, index);
    if (graph && !tensor.data) {
        tensor = midge_graph_tensor(graph, index);
        tensor.data = NULL;
    }
    return tensor;
}

void midge_clear_input(const midge_subgraph *subgraph, const midge_tensor *input) {
    if (input->type != MIDGE_STRING &&
        midge_file_storage(subgraph, input->index) != MIDGE_STORAGE_VARIABLE)
        memset(input->data, 0, input->bytes);
}

static midge_status invoke_observed(midge_interpreter *interpreter, midge_observer *observer,
                                    midge_error *error) {
    if (!interpreter)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the interpreter is NULL");
    MIDGE_WRITE_FLAG(&interpreter->cancelled, false);
    if (interpreter->on_heap)
        return interpreter->on_heap->invoke(interpreter, observer, error);
    const midge_buffer_interpreter *self = in_buffer(interpreter);
    const midge_context context = {
        .regions = self->regions,
        .kernels = self->kernels,
        .cancelled = &interpreter->cancelled,
        .observer = observer,
        .custom_operators = self->custom_operators,
        .error = error,
    };
    const midge_status status = midge_run_steps(self->steps, &context);
    if (status == MIDGE_OK)
        return status;
    const midge_subgraph subgraph = entry_of(interpreter).subgraph;
    return midge_blame_step(interpreter->file, &subgraph, status, error);
}

midge_status midge_invoke(midge_interpreter *interpreter, midge_error *error) {
    return invoke_observed(interpreter, NULL, error);
}

typedef struct {
    midge_observer base;
    const midge_profiler *profiler;
    uint64_t step_start;
} stopwatch;

static void report_step(midge_observer *observer, const midge_step *step,
                        const midge_context *context) {
    stopwatch *self = (stopwatch *)observer;
    const midge_profiler *profiler = self->profiler;
    const uint64_t ticks = profiler->clock(profiler->user) - self->step_start;
    const midge_step_kind *kind = step->kind;
    profiler->report(profiler->user, (int32_t)step->node,
                     kind->kernel_name ? kind->kernel_name(context->kernels) : kind->name, ticks);
    self->step_start = profiler->clock(profiler->user);
}

midge_status midge_invoke_profiled(midge_interpreter *interpreter, const midge_profiler *profiler,
                                   midge_error *error) {
    if (!profiler || !profiler->clock || !profiler->report)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "the profiler or one of its functions is NULL");
    stopwatch watch = {{report_step}, profiler, profiler->clock(profiler->user)};
    return invoke_observed(interpreter, &watch.base, error);
}

typedef struct {
    midge_observer base;
    void (*enter)(void *user, int32_t node);
    void *user;
    const midge_step *running; // The step of the outermost list, whatever runs in its block.
} tracer;

static void trace_step(midge_observer *observer, const midge_step *step,
                       const midge_context *context) {
    (void)context;
    tracer *self = (tracer *)observer;
    if (step != self->running)
        return;
    const uint32_t block = step->kind->has_block ? *(const uint32_t *)midge_step_params(step) : 0;
    for (uint32_t i = 0; i <= block; i++)
        self->running = self->running->next;
    if (self->running && self->running->node != step->node)
        self->enter(self->user, (int32_t)self->running->node);
}

midge_status midge_invoke_traced(midge_interpreter *interpreter,
                                 void (*enter)(void *user, int32_t node), void *user,
                                 midge_error *error) {
    if (!interpreter || interpreter->on_heap || !enter)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "tracing needs an interpreter in a buffer, and a function to call");
    tracer trace = {{trace_step}, enter, user, in_buffer(interpreter)->steps};
    if (trace.running)
        enter(user, (int32_t)trace.running->node);
    return invoke_observed(interpreter, &trace.base, error);
}

void midge_cancel(midge_interpreter *interpreter) {
    if (interpreter)
        MIDGE_WRITE_FLAG(&interpreter->cancelled, true);
}

void midge_reset(midge_interpreter *interpreter) {
    if (!interpreter)
        return;
    if (interpreter->on_heap) {
        interpreter->on_heap->reset(interpreter);
        return;
    }
    const midge_buffer_interpreter *self = in_buffer(interpreter);
    uint8_t *base = self->regions[MIDGE_REGION_DERIVED].base;
    const midge_cell_extent *cells = midge_cells_of(self);
    for (uint32_t i = 0; i < self->cell_count; i++) {
        if (cells[i].initial >= 0)
            memset(base + cells[i].offset, cells[i].initial, cells[i].bytes);
    }
}

void midge_interpreter_free(midge_interpreter *interpreter) {
    if (interpreter && interpreter->on_heap)
        interpreter->on_heap->free(interpreter);
    else if (interpreter)
        midge_clean_up(&((midge_buffer_interpreter *)interpreter)->cleanups, 0);
}
