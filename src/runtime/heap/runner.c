#include "runtime/heap/runner.h"

#include <string.h>

#include "graph/source_map.h"
#include "runtime/core/interpreter.h"

void *midge_duplicate(midge_memory *memory, const void *items, size_t count, size_t item_size) {
    void *copy = midge_allocate(memory, MIDGE_TEMPORARY, count, item_size);
    return copy && items ? memcpy(copy, items, count * item_size) : copy;
}

midge_status midge_allocate_activations(midge_graph *graph, const midge_plan *plan) {
    uint8_t *base = midge_allocate(graph->memory, MIDGE_LASTING, plan->activation_bytes, 1);
    midge_graph_regions(graph)[plan->activation_region].base = base;
    return base ? MIDGE_OK : MIDGE_ERROR_MEMORY;
}

static midge_status plan_next_range(midge_graph *graph, midge_plan *plan) {
    MIDGE_TRY(midge_plan_range(graph, plan));
    return midge_allocate_activations(graph, plan);
}

midge_status midge_run_ranges(midge_graph *graph, midge_plan plan, const midge_runner *runner) {
    midge_context context = runner->context;
    for (;;) {
        context.regions = midge_graph_regions(graph);
        context.kernels = graph->kernels;
        context.custom_operators = graph->settings->custom_operators;
        const midge_status status = midge_run_steps(plan.steps, &context);
        if (status != MIDGE_OK) {
            const midge_subgraph source = midge_source_subgraph(graph);
            return midge_blame_step(source.file, graph->caller ? NULL : &source, status,
                                    context.error);
        }
        if (!graph->awaits_data)
            return MIDGE_OK;
        graph->is_live = true;
        MIDGE_TRY(plan_next_range(graph, &plan));
    }
}

// Subgraphs that a node evaluates -----------------------------------------------------------------

static midge_status bind_argument(midge_graph *graph, int32_t index, const midge_tensor *argument) {
    void *data = argument->data;
    if (!data || !midge_is_aligned_for(argument->type, data))
        data = midge_duplicate(graph->memory, data, argument->bytes, 1);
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
    MIDGE_TRY(midge_run_ranges(graph, plan, runner));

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
        result->data = midge_duplicate(&results->memory, result->data, result->bytes, 1);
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
