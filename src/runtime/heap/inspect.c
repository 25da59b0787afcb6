#include "runtime/heap/inspect.h"

#include "backends/reference/reference.h"
#include "graph/source_map.h"
#include "graph/table.h"
#include "plan/backend.h"
#include "runtime/core/settings.h"
#include "runtime/heap/buffer_size.h"
#include "runtime/heap/model.h"
#include "runtime/heap/on_heap.h"
#include "runtime/heap/store.h"

midge_file midge_model_file(const midge_model *model) {
    return model->resolved;
}

size_t midge_model_size(const midge_model *model) {
    return model->size;
}

midge_status midge_model_entry(const midge_model *model, const char *signature, midge_entry *entry,
                               midge_error *error) {
    int32_t number;
    MIDGE_TRY(midge_find_signature(model->file, signature, &number, error));
    *entry = midge_file_entry(model->resolved, number);
    return MIDGE_OK;
}

midge_memory_use midge_interpreter_memory(const midge_interpreter *interpreter) {
    const midge_heap_interpreter *self = (const midge_heap_interpreter *)interpreter;
    const size_t *used = self->program->memory.used;
    const size_t activations = self->program->first_range.activation_bytes;
    return (midge_memory_use){
        .activations = activations,
        .derived = midge_store_bytes(self->model->store),
        .bookkeeping = used[MIDGE_LASTING] + used[MIDGE_TEMPORARY] - activations,
    };
}

bool midge_run_moves_tensors(const midge_interpreter *interpreter) {
    return midge_program_awaits_data(((const midge_heap_interpreter *)interpreter)->program);
}

bool midge_planned_shape(const midge_interpreter *interpreter, uint32_t tensor,
                         midge_shape *shape) {
    const midge_graph *graph = interpreter->on_heap->graph(interpreter);
    if (!graph->tensors[tensor].shape)
        return false;
    *shape = midge_graph_tensor(graph, (int32_t)tensor).shape;
    return true;
}

// After a plug-in has failed during a run, another program does the work.
static const midge_program *working_program(const midge_interpreter *interpreter) {
    const midge_heap_interpreter *self = (const midge_heap_interpreter *)interpreter;
    return self->fallback ? self->fallback : self->program;
}

const char *midge_node_backend(const midge_interpreter *interpreter, uint32_t node) {
    const midge_graph *graph = &working_program(interpreter)->graph;
    const uint32_t target = midge_target_of(graph, node).node;
    // A pass has removed the node, so the back end that the passes serve does its work.
    if (target == MIDGE_REMOVED_NODE)
        return midge_backend_for_rewrites(graph->settings)->name;
    if (target >= graph->prepared)
        return NULL;
    const midge_node_record *record = &graph->nodes[target];
    return record->folded ? "folded" : graph->settings->backends[record->backend]->name;
}

bool midge_node_is_reference(const midge_interpreter *interpreter, uint32_t node) {
    const midge_graph *graph = &working_program(interpreter)->graph;
    const uint32_t target = midge_target_of(graph, node).node;
    if (target == MIDGE_REMOVED_NODE || target >= graph->prepared || graph->nodes[target].folded)
        return false;
    const midge_file file = graph->file.file;
    const midge_file_node source = midge_file_node_at(&graph->file, target);
    if (midge_file_callees(file, &source).count ||
        midge_find_custom_operator(graph->settings, midge_file_opcode(file, source.opcode_index)) >=
            0)
        return false;
    const midge_node_record *record = &graph->nodes[target];
    return graph->settings->backends[record->backend] == &midge_reference_backend ||
           record->lowering == MIDGE_LOWERED_AS_REFERENCE;
}

const char *midge_rewritten_by(const midge_interpreter *interpreter, int32_t node) {
    if (!interpreter || !interpreter->on_heap)
        return NULL;
    const midge_graph *graph = &working_program(interpreter)->graph;
    return (uint32_t)node < midge_source_subgraph(graph).nodes.count
               ? midge_target_of(graph, (uint32_t)node).pass
               : NULL;
}

// Arenas ------------------------------------------------------------------------------------------

static int32_t find_tensor_at(const midge_graph *graph, midge_vector tensors, uint32_t offset) {
    for (uint32_t i = 0; i < tensors.count; i++) {
        const midge_operand place = graph->tensors[midge_vector_int32(tensors, i)].place;
        if (place.region == MIDGE_REGION_ACTIVATIONS && place.offset == offset)
            return midge_vector_int32(tensors, i);
    }
    return -1;
}

static midge_arena_buffer describe_buffer(const midge_graph *graph, const midge_buffer *buffer) {
    const uint32_t last_node = MIDGE_MAX(graph->prepared, 1) - 1;
    midge_arena_buffer result = {buffer->offset, buffer->bytes, MIDGE_MIN(buffer->first, last_node),
                                 MIDGE_MIN(buffer->last, last_node), -1};
    if (result.first == 0)
        result.tensor = find_tensor_at(graph, graph->file.inputs, buffer->offset);
    for (uint32_t node = result.first;
         result.tensor < 0 && node <= result.last && node < graph->prepared; node++)
        result.tensor =
            find_tensor_at(graph, midge_file_node_at(&graph->file, node).outputs, buffer->offset);
    if (!midge_is_rewritten(graph) || graph->prepared == 0)
        return result;

    const uint32_t born = midge_source_of(graph, result.first).node,
                   died = midge_source_of(graph, result.last).node;
    result.first = MIDGE_MIN(born, died);
    result.last = MIDGE_MAX(born, died);
    if (!midge_is_source_tensor(graph, result.tensor))
        result.tensor = -1;
    return result;
}

static midge_status describe_arena(const midge_graph *graph, const midge_plan *plan,
                                   midge_arena *arena, midge_error *error) {
    const midge_buffer *buffers = plan->buffers.items;
    *arena = (midge_arena){
        .buffers = midge_os_allocate(MIDGE_MAX(plan->buffers.count, 1) * sizeof *arena->buffers),
        .bytes = plan->activation_bytes,
        .nodes = graph->awaits_data ? midge_source_of(graph, graph->prepared).node
                                    : midge_source_subgraph(graph).nodes.count,
    };
    if (!arena->buffers)
        return midge_explain_heap(NULL, MIDGE_ERROR_MEMORY, error);
    for (uint32_t i = 0; i < plan->buffers.count; i++) {
        if (buffers[i].bytes)
            arena->buffers[arena->count++] = describe_buffer(graph, &buffers[i]);
    }
    return MIDGE_OK;
}

midge_status midge_interpreter_arena(const midge_interpreter *interpreter, midge_arena *arena,
                                     midge_error *error) {
    const midge_program *program = working_program(interpreter);
    return describe_arena(midge_program_awaits_data(program) ? &program->graph_after_first
                                                             : &program->graph,
                          &program->first_range, arena, error);
}

typedef struct {
    midge_file file;
    const midge_options *options;
    midge_arena *arena;
} request;

static void ignore(midge_recorder *self, const midge_node *node, const midge_tensor *tensor,
                   const void *address, size_t bytes) {
    (void)self, (void)node, (void)tensor, (void)address, (void)bytes;
}

static midge_status plan_arena(void *argument, midge_memory *buffer, midge_error *error) {
    const request *wanted = argument;
    // A recorder gives the plan that `midge compile` would print.
    midge_recorder printer = {ignore};
    midge_buffer_plan planned;
    midge_status status =
        midge_plan_in_buffer(wanted->file, wanted->options, &printer, buffer, &planned, error);
    if (status == MIDGE_OK)
        status = describe_arena(&planned.graph, &planned.plan, wanted->arena, error);
    midge_clean_up(&buffer->cleanups, 0);
    return status;
}

// The plan is made in a buffer, since on the heap it would have another alignment.
midge_status midge_firmware_arena(const midge_model *model, const midge_options *options,
                                  midge_arena *arena, midge_error *error) {
    MIDGE_TRY(midge_model_check_for_buffer(model, error));
    midge_budget budget = midge_budget_of(options->max_memory);
    midge_memory owner = midge_memory_on_heap(&budget.heap);
    const midge_status status =
        midge_try_buffers(&owner, plan_arena, &(request){model->file, options, arena}, error);
    midge_memory_release(&owner);
    return midge_explain_heap(&budget, status, error);
}

void midge_arena_free(midge_arena *arena) {
    midge_os_release(arena->buffers);
}
