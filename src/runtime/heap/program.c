#include "runtime/heap/program.h"

#include <string.h>

#include "base/shape.h"
#include "os/os.h"
#include "rewrite/rewrite.h"
#include "runtime/core/interpreter.h"

static void *duplicate(midge_memory *memory, const void *items, size_t count, size_t item_size) {
    void *copy = midge_allocate(memory, MIDGE_TEMPORARY, count, item_size);
    return copy && items ? memcpy(copy, items, count * item_size) : copy;
}

static midge_status allocate_activations(midge_graph *graph, const midge_plan *plan) {
    uint8_t *base = midge_allocate(graph->memory, MIDGE_LASTING, plan->activation_bytes, 1);
    midge_graph_regions(graph)[plan->activation_region].base = base;
    return base ? MIDGE_OK : MIDGE_ERROR_MEMORY;
}

static midge_status plan_next_range(midge_graph *graph, midge_plan *plan) {
    MIDGE_TRY(midge_plan_range(graph, plan));
    return allocate_activations(graph, plan);
}

// String inputs -----------------------------------------------------------------------------------

static midge_tensor graph_input(const midge_program *program, uint32_t position) {
    const midge_graph *graph = &program->graph;
    return midge_graph_tensor(graph, midge_vector_int32(graph->file.inputs, position));
}

// Each string input has a region, whose base is a block of the heap. Returns the old one.
static void *swap_strings(midge_program *program, int32_t index, void *data) {
    const uint32_t region = program->graph.tensors[index].place.region;
    void *old = midge_graph_regions(&program->graph)[region].base;
    midge_graph_regions(&program->graph)[region].base = data;
    if (midge_program_awaits_data(program))
        ((midge_region *)program->graph_after_first.regions.items)[region].base = data;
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
        if (input.type != MIDGE_STRING)
            memmove(input.data, source.data, input.bytes);
        else if (source.data)
            replace_strings(program, input.index, swap_strings(old, input.index, NULL));
    }
}

// Making and freeing ------------------------------------------------------------------------------

static midge_status remember_first_range(midge_program *program) {
    const midge_graph *graph = &program->graph;
    program->tensors_after_first = duplicate(&program->memory, graph->tensors,
                                             graph->file.tensors.count, sizeof *graph->tensors);
    program->graph_after_first = *graph;
    memcpy(program->used_after_first, program->memory.used, sizeof program->used_after_first);
    return program->tensors_after_first ? MIDGE_OK : MIDGE_ERROR_MEMORY;
}

static void return_to_first_range(midge_program *program) {
    if (!midge_program_awaits_data(program))
        return;
    program->graph = program->graph_after_first;
    memcpy(program->graph.tensors, program->tensors_after_first,
           program->graph.file.tensors.count * sizeof(midge_tensor_record));
    midge_memory_rewind(&program->memory, MIDGE_LASTING, program->used_after_first[MIDGE_LASTING]);
    midge_memory_rewind(&program->memory, MIDGE_TEMPORARY,
                        program->used_after_first[MIDGE_TEMPORARY]);
}

static midge_status build(midge_program *program, size_t file_bytes,
                          const midge_shape *input_shapes) {
    midge_graph *graph = &program->graph;
    if (input_shapes) {
        program->input_shapes = duplicate(&program->memory, input_shapes,
                                          program->entry.inputs.count, sizeof *input_shapes);
        if (!program->input_shapes)
            return MIDGE_ERROR_MEMORY;
    }
    MIDGE_TRY(midge_prepare_rewritten(graph, &(midge_rewrite_request){&program->entry, input_shapes,
                                                                      file_bytes,
                                                                      &program->rewritten_model}));
    MIDGE_TRY(midge_plan_first_range(graph, &program->first_range));
    MIDGE_TRY(allocate_activations(graph, &program->first_range));
    if (graph->awaits_data)
        MIDGE_TRY(remember_first_range(program));

    program->owns_strings = true;
    for (uint32_t i = 0; i < graph->file.inputs.count; i++) {
        const midge_tensor input = graph_input(program, i);
        midge_clear_input(&graph->file, &input);
        if (input.type == MIDGE_STRING)
            MIDGE_TRY(
                midge_program_set_strings(program, input.index, empty_string, NULL, graph->error));
    }
    return MIDGE_OK;
}

midge_status midge_program_create(const midge_settings *settings, const midge_entry *entry,
                                  size_t file_bytes, const midge_shape *input_shapes,
                                  midge_program **program, midge_error *error) {
    midge_program *self = *program = midge_os_allocate(sizeof *self);
    if (!self)
        return MIDGE_ERROR_MEMORY;
    *self = (midge_program){
        .memory = midge_memory_on_heap(settings->state->memory->heap),
        .rewritten_model = midge_memory_on_heap(settings->state->memory->heap),
        .entry = *entry,
        .graph = {.settings = settings, .memory = &self->memory, .error = error},
    };
    return build(self, file_bytes, input_shapes);
}

void midge_program_free(midge_program *program) {
    if (!program)
        return;
    for (uint32_t i = 0; program->owns_strings && i < program->graph.file.inputs.count; i++) {
        const midge_tensor input = graph_input(program, i);
        if (input.type == MIDGE_STRING)
            replace_strings(program, input.index, NULL);
    }
    midge_memory_release(&program->memory);
    midge_memory_release(&program->rewritten_model);
    midge_os_release(program);
}

// Running -----------------------------------------------------------------------------------------

// Runs a planned range, and then plans and runs each one after it.
static midge_status run_ranges(midge_graph *graph, midge_plan plan, const midge_runner *runner) {
    midge_context context = runner->context;
    for (;;) {
        context.regions = midge_graph_regions(graph);
        context.kernels = graph->kernels;
        context.custom_operators = graph->settings->custom_operators;
        const midge_subgraph source = midge_source_subgraph(graph);
        MIDGE_TRY(midge_blame_step(source.file, graph->caller ? NULL : &source,
                                   midge_run_steps(plan.steps, &context), context.error));
        if (!graph->awaits_data)
            return MIDGE_OK;
        graph->is_live = true;
        MIDGE_TRY(plan_next_range(graph, &plan));
    }
}

midge_status midge_program_run(midge_program *program, const midge_runner *runner) {
    return_to_first_range(program);
    program->graph.error = runner->context.error;
    const midge_status status = run_ranges(&program->graph, program->first_range, runner);
    if (status != MIDGE_OK)
        return_to_first_range(program);
    return status;
}

static midge_status bind_argument(midge_graph *graph, int32_t index, const midge_tensor *argument) {
    void *data = argument->data;
    if (!data || !midge_is_aligned_for(argument->type, data))
        data = duplicate(graph->memory, data, argument->bytes, 1);
    if (!data || !midge_graph_place(graph, data, &graph->tensors[index].place))
        return MIDGE_ERROR_MEMORY;
    return midge_graph_set_shape(graph, index, &argument->shape);
}

static midge_status call(midge_graph *graph, const midge_runner *runner,
                         const midge_tensor *arguments, midge_values *results) {
    const midge_subgraph *file = &graph->file;
    MIDGE_TRY(midge_graph_start(graph));
    for (uint32_t i = 0; i < file->inputs.count; i++)
        MIDGE_TRY(bind_argument(graph, midge_vector_int32(file->inputs, i), &arguments[i]));
    midge_plan plan;
    MIDGE_TRY(plan_next_range(graph, &plan));
    MIDGE_TRY(run_ranges(graph, plan, runner));

    results->tensors = midge_allocate(&results->memory, MIDGE_TEMPORARY, file->outputs.count,
                                      sizeof *results->tensors);
    if (!results->tensors)
        return MIDGE_ERROR_MEMORY;
    for (uint32_t i = 0; i < file->outputs.count; i++) {
        midge_tensor *result = &results->tensors[i];
        if (midge_passes_through(file, i)) {
            *result = arguments[i];
            continue;
        }
        *result = midge_graph_tensor(graph, midge_vector_int32(file->outputs, i));
        result->data = duplicate(&results->memory, result->data, result->bytes, 1);
        if (!result->data)
            return MIDGE_ERROR_MEMORY;
    }
    return MIDGE_OK;
}

static midge_status evaluate(midge_evaluator *evaluator, midge_node *node,
                             const midge_subgraph *subgraph, const midge_tensor *arguments,
                             midge_values *results) {
    midge_memory memory = midge_memory_on_heap(node->graph->memory->heap);
    *results = (midge_values){.memory = memory};
    midge_graph graph = midge_callee_of(node, subgraph);
    graph.memory = &memory;
    graph.root = NULL;
    graph.is_live = true;
    const midge_status status = call(&graph, (const midge_runner *)evaluator, arguments, results);
    midge_memory_release(&memory);
    return status;
}

midge_runner midge_runner_start(const atomic_bool *cancelled) {
    return (midge_runner){{evaluate}, {.cancelled = cancelled}};
}
