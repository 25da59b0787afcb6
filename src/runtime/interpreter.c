#include "runtime/interpreter.h"

#include <string.h>

static const midge_tensor no_tensor = {.index = -1};

const char *midge_version(void) {
    return MIDGE_VERSION;
}

static const midge_buffer_interpreter *in_buffer(const midge_interpreter *interpreter) {
    return (const midge_buffer_interpreter *)interpreter;
}

static midge_subgraph main_subgraph(const midge_interpreter *interpreter) {
    return midge_file_subgraph(interpreter->file, 0);
}

size_t midge_input_count(const midge_interpreter *interpreter) {
    return interpreter ? main_subgraph(interpreter).inputs.count : 0;
}

size_t midge_output_count(const midge_interpreter *interpreter) {
    return interpreter ? main_subgraph(interpreter).outputs.count : 0;
}

// Ports number the inputs and then the outputs.
static int32_t port_index(const midge_subgraph *file, size_t port) {
    return port < file->inputs.count
               ? midge_vector_int32(file->inputs, (uint32_t)port)
               : midge_vector_int32(file->outputs, (uint32_t)port - file->inputs.count);
}

static midge_tensor port_tensor(const midge_interpreter *interpreter, size_t port) {
    const midge_subgraph file = main_subgraph(interpreter);
    const int32_t index = port_index(&file, port);
    if (interpreter->on_heap)
        return midge_graph_tensor(interpreter->on_heap->graph(interpreter), index);
    const midge_buffer_interpreter *self = in_buffer(interpreter);
    return midge_describe(&file, index, &self->ports[port], self->regions);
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
    const midge_subgraph file = main_subgraph(interpreter);
    if (index < 0 || (uint32_t)index >= file.tensors.count)
        return no_tensor;

    const midge_graph *graph =
        interpreter->on_heap ? interpreter->on_heap->graph(interpreter) : NULL;
    if (graph && graph->tensors[index].last_reader == MIDGE_FOREVER)
        return midge_graph_tensor(graph, index);
    for (size_t port = 0; port < file.inputs.count + (graph ? 0 : file.outputs.count); port++) {
        if (port_index(&file, port) == index)
            return port_tensor(interpreter, port);
    }
    // Other tensors share their memory, so the only data to trust is the file's.
    midge_tensor tensor = midge_file_tensor(&file, index);
    if (graph) {
        void *constant = tensor.data;
        tensor = midge_graph_tensor(graph, index);
        tensor.data = constant;
    }
    return tensor;
}

void midge_clear_inputs(const midge_interpreter *interpreter) {
    for (size_t i = 0; i < midge_input_count(interpreter); i++) {
        const midge_tensor input = midge_input(interpreter, i);
        if (input.data)
            memset(input.data, 0, input.bytes);
    }
}

midge_status midge_invoke_observed(midge_interpreter *interpreter, midge_observer *observer,
                                   midge_error *error) {
    if (!interpreter)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the interpreter is NULL");
    if (interpreter->on_heap)
        return interpreter->on_heap->invoke(interpreter, observer, error);
    const midge_buffer_interpreter *self = in_buffer(interpreter);
    const midge_context context = {
        .regions = self->regions, .kernels = self->kernels, .error = error};
    return midge_run_steps(self->steps, &context, observer);
}

midge_status midge_invoke(midge_interpreter *interpreter, midge_error *error) {
    return midge_invoke_observed(interpreter, NULL, error);
}

void midge_interpreter_free(midge_interpreter *interpreter) {
    if (interpreter && interpreter->on_heap)
        interpreter->on_heap->free(interpreter);
}
