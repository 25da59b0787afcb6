#include "runtime/heap/inputs.h"

#include <string.h>

#include "base/shape.h"
#include "graph/bindings.h"
#include "runtime/core/interpreter.h"

static midge_tensor graph_input(const midge_program *program, uint32_t position) {
    const midge_graph *graph = &program->graph;
    return midge_graph_tensor(graph, midge_vector_int32(graph->file.inputs, position));
}

// Each string input has its own region, whose base is a block of the heap. Sets that block to
// `data`, and returns the old one.
static void *swap_strings(midge_program *program, int32_t index, void *data) {
    const uint32_t region = program->graph.tensors[index].place.region;
    void *old = midge_graph_regions(&program->graph)[region].base;
    midge_program_set_region(program, region, data);
    return old;
}

static void replace_strings(midge_program *program, int32_t index, void *data) {
    void *old = swap_strings(program, index, data);
    if (old)
        program->memory.heap->release(program->memory.heap, old, midge_strings_size(old));
}

midge_status midge_program_set_strings(midge_program *program, int32_t index,
                                       midge_string_source *source, const void *argument,
                                       midge_error *error) {
    const midge_tensor input = midge_graph_tensor(&program->graph, index);
    const size_t count = (size_t)midge_shape_count(&input.shape);
    if (!midge_strings_may_fit(program->memory.heap, count))
        return MIDGE_ERROR_MEMORY;
    const uint64_t bytes = midge_strings_measure(count, source, argument);
    if (bytes > MIDGE_MAX_TENSOR_BYTES)
        return midge_tensor_fail(error, &input, MIDGE_ERROR_UNSUPPORTED,
                                 "would be past the limit of 2 GiB for a tensor");
    void *data = program->memory.heap->allocate(program->memory.heap, (size_t)bytes);
    if (!data)
        return MIDGE_ERROR_MEMORY;
    midge_strings_write(count, source, argument, data);
    replace_strings(program, index, data);
    return MIDGE_OK;
}

static midge_string empty_string(const void *argument, size_t index) {
    (void)argument;
    (void)index;
    return (midge_string){"", 0};
}

void midge_program_take_inputs(midge_program *program, midge_program *old) {
    for (uint32_t i = 0; i < program->graph.file.inputs.count; i++) {
        const midge_tensor input = graph_input(program, i);
        const midge_tensor source = graph_input(old, i);
        if (midge_bound_input(program->bindings, input.index) ||
            midge_bound_input(old->bindings, input.index))
            continue;
        if (input.type != MIDGE_STRING)
            memmove(input.data, source.data, input.bytes);
        else if (source.data)
            replace_strings(program, input.index, swap_strings(old, input.index, NULL));
    }
}

midge_status midge_program_clear_inputs(midge_program *program) {
    const midge_graph *graph = &program->graph;
    program->owns_strings = true;
    for (uint32_t i = 0; i < graph->file.inputs.count; i++) {
        const midge_tensor input = graph_input(program, i);
        if (!midge_bound_input(program->bindings, input.index))
            midge_clear_input(&graph->file, &input);
        if (input.type == MIDGE_STRING)
            MIDGE_TRY(
                midge_program_set_strings(program, input.index, empty_string, NULL, graph->error));
    }
    return MIDGE_OK;
}

void midge_program_free_inputs(midge_program *program) {
    for (uint32_t i = 0; program->owns_strings && i < program->graph.file.inputs.count; i++) {
        const midge_tensor input = graph_input(program, i);
        if (input.type == MIDGE_STRING)
            replace_strings(program, input.index, NULL);
    }
}
