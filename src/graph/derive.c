// The part of emit.h that makes derived constants.

#include <string.h>

#include "graph/callee.h"
#include "graph/emit_private.h"
#include "graph/fold.h"

// Gets the constant from the model's store. Leaves it NULL if the plan must make its own copy.
static midge_status ask_store(midge_node *node, midge_derived_from from, const midge_recipe *recipe,
                              void **constant) {
    midge_store *store = node->graph->settings->store;
    if (!MIDGE_HOSTED || !store || !node->emitter || from == MIDGE_FROM_PLAN)
        return MIDGE_OK;
    const midge_scratch_mark mark = midge_mark_scratch(node->graph);
    const midge_status status = store->get(store, node, from, recipe, constant);
    midge_release_scratch(node->graph, mark);
    return status;
}

static midge_status make_own(midge_node *node, const midge_recipe *recipe, void **constant) {
    midge_graph *graph = node->graph;
    const midge_lifetime lifetime = node->emitter ? MIDGE_LASTING : MIDGE_TEMPORARY;
    *constant = midge_allocate(graph->memory, lifetime, recipe->bytes, 1);
    if (!*constant)
        return MIDGE_ERROR_MEMORY;
    const midge_scratch_mark mark = midge_mark_scratch(graph);
    const midge_status status = recipe->fill(node, recipe, *constant);
    midge_release_scratch(graph, mark);
    return status;
}

static midge_operand derive(midge_node *node, midge_derived_from from, const midge_recipe *recipe) {
    void *constant = NULL;
    midge_status status = ask_store(node, from, recipe, &constant);
    if (status == MIDGE_OK && !constant)
        status = make_own(node, recipe, &constant);
    if (status != MIDGE_OK)
        return midge_note_failure(node, status);
    midge_record_memory(node, NULL, constant, recipe->bytes);
    return midge_operand_at(node, constant);
}

midge_operand midge_derive(midge_node *node, const midge_recipe *recipe) {
    return derive(node, MIDGE_FROM_NODE, recipe);
}

// Runs a loop in batches of tasks, and evicts the file's pages after each.
typedef struct {
    midge_parallel base;
    midge_parallel *threads;
    midge_store *store;
    size_t batches;
} evicting_loop;

typedef struct {
    midge_task *task;
    const void *job;
    uint32_t first;
} task_batch;

static void run_batched_task(const void *argument, uint32_t task, uint32_t worker) {
    const task_batch *batch = argument;
    batch->task(batch->job, batch->first + task, worker);
}

static void run_and_evict(midge_parallel *base, midge_task *task, const void *job, uint32_t count) {
    const evicting_loop *self = (const evicting_loop *)base;
    const uint32_t size = (uint32_t)midge_divide_up(count, self->batches);
    for (task_batch batch = {task, job, 0}; batch.first < count; batch.first += size) {
        midge_parallel_for(self->threads, run_batched_task, &batch,
                           MIDGE_MIN(size, count - batch.first));
        self->store->evict(self->store);
    }
}

midge_parallel *midge_fill_threads(const midge_node *node, size_t bytes) {
    enum {
        LEAST_SHARED_BYTES = 64 << 10, // Less would not repay waking the threads.
        BATCH_BYTES = 4 << 20,
    };
    const midge_settings *settings = node->graph->settings;
    if (!MIDGE_HOSTED || !settings->evaluator || bytes < LEAST_SHARED_BYTES)
        return NULL;
    midge_parallel *threads = settings->evaluator->parallel;
    evicting_loop *loop =
        settings->store && bytes / BATCH_BYTES > 1
            ? midge_allocate(node->graph->memory, MIDGE_TEMPORARY, 1, sizeof *loop)
            : NULL;
    if (!loop)
        return threads;
    *loop = (evicting_loop){{run_and_evict}, threads, settings->store, bytes / BATCH_BYTES};
    return &loop->base;
}

static midge_status fill_with_bytes(midge_node *node, const midge_recipe *recipe, void *constant) {
    (void)node;
    memcpy(constant, recipe->argument, recipe->bytes);
    return MIDGE_OK;
}

midge_operand midge_constant(midge_node *node, const void *bytes, size_t size) {
    return derive(node, MIDGE_FROM_BYTES, &(midge_recipe){fill_with_bytes, bytes, .bytes = size});
}

midge_operand midge_plan_constant(midge_node *node, const void *bytes, size_t size) {
    return derive(node, MIDGE_FROM_PLAN, &(midge_recipe){fill_with_bytes, bytes, .bytes = size});
}

static midge_status fill_with_tensor(midge_node *node, const midge_recipe *recipe, void *constant) {
    const midge_tensor *tensor = recipe->argument;
    return midge_copy_constant(node->graph, tensor->index, constant);
}

midge_operand midge_copied_constant(midge_node *node, const midge_tensor *tensor) {
    midge_tensor_record *record = &node->graph->tensors[tensor->index];
    // A step that runs at once can use temporary memory.
    const void *data = midge_address(midge_graph_regions(node->graph), record->place);
    if (!node->emitter && data && midge_is_aligned_for(tensor->type, data))
        return record->place;

    const midge_recipe copy = {
        .fill = fill_with_tensor, .argument = tensor, .bytes = tensor->bytes};
    const midge_operand place = derive(node, MIDGE_FROM_TENSOR, &copy);
    if (node->emitter && node->emit_status == MIDGE_OK) {
        record->origin = MIDGE_ORIGIN_CONSTANT;
        record->place = place;
    }
    return place;
}
