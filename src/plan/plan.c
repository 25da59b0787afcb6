#include "plan/plan.h"

#include "graph/bindings.h"
#include "plan/backend.h"
#include "plan/bound.h"
#include "plan/layout.h"

// The nodes being planned, whichever back ends they go to.
typedef midge_partition range;

midge_status midge_lower_each_node(const midge_backend *owner, const midge_partition *partition) {
    for (uint32_t index = partition->first; index < partition->end; index++) {
        if (partition->graph->nodes[index].folded)
            continue;
        midge_node node = midge_graph_node(partition->graph, index);
        node.emitter = partition->emitter;
        MIDGE_TRY(midge_node_blame(&node,
                                   midge_node_lower(&node, midge_node_registration(&node, owner))));
    }
    return MIDGE_OK;
}

// Gives a node to the first back end that claims it, from number `first` on.
static MIDGE_OWN_FRAME midge_status assign_backend(midge_graph *graph, uint32_t index,
                                                   uint32_t first) {
    midge_node node = midge_graph_node(graph, index);
    for (uint32_t i = first; i < graph->settings->backend_count; i++) {
        const midge_backend *backend = graph->settings->backends[i];
        if (backend->claims(backend, &node)) {
            graph->nodes[index].backend = (uint8_t)i;
            return MIDGE_OK;
        }
    }
    const char *reason =
        graph->nodes[index].is_claimed
            ? "its plug-in has failed, and Midge cannot run it"
            : "no back end claims it: add its reference registration to the operator table";
    return midge_node_blame(&node, midge_unsupported(&node, "%s", reason));
}

// Tensors that the caller reads or writes need a place even if no step mentions them.
static MIDGE_OWN_FRAME midge_status place_tensor(const range *work, int32_t index) {
    midge_graph *graph = work->graph;
    midge_node caller = {
        .graph = graph,
        .index = work->first,
        .error = graph->error,
        .emitter = work->emitter,
    };
    const midge_tensor tensor = midge_graph_tensor(graph, index);
    midge_operand_of(&caller, &tensor);
    return caller.emit_status;
}

static MIDGE_OWN_FRAME midge_status place_visible_constants(const range *work) {
    const midge_graph *graph = work->graph;
    for (uint32_t i = 0; i < graph->file.tensors.count; i++) {
        const midge_tensor_record *record = &graph->tensors[i];
        if (record->last_reader == MIDGE_FOREVER &&
            (record->origin == MIDGE_ORIGIN_NEEDS_COPY || record->origin == MIDGE_ORIGIN_DEFERRED))
            MIDGE_TRY(place_tensor(work, (int32_t)i));
    }
    return MIDGE_OK;
}

// Calls `visit` on the record of each tensor that the range's steps write.
static MIDGE_OWN_FRAME void visit_outputs(const range *work,
                                          void (*visit)(midge_tensor_record *, const void *),
                                          const void *argument) {
    midge_graph *graph = work->graph;
    for (uint32_t index = work->first; index < work->end; index++) {
        const midge_vector outputs = midge_file_node_at(&graph->file, index).outputs;
        for (uint32_t i = 0; !graph->nodes[index].folded && i < outputs.count; i++)
            visit(&graph->tensors[midge_vector_int32(outputs, i)], argument);
    }
}

static void forget_place(midge_tensor_record *record, const void *unused) {
    (void)unused;
    record->place = (midge_operand){MIDGE_REGION_NONE, 0};
}

// The partition that starts at `first`, which is not folded.
static midge_partition partition_at(const range *work, uint32_t first) {
    const midge_node_record *nodes = work->graph->nodes;
    uint32_t end = first;
    while (end < work->end && (nodes[end].folded || nodes[end].backend == nodes[first].backend))
        end++;
    return (midge_partition){work->graph, work->emitter, first, end};
}

// How much an emitter had emitted at some time.
typedef struct {
    midge_step *last;
    uint32_t step_count;
    uint32_t buffer_count;
} checkpoint;

static checkpoint checkpoint_of(const midge_emitter *emitter) {
    return (checkpoint){emitter->last, emitter->step_count, emitter->buffers.count};
}

// Undoes everything emitted since the checkpoint. Among `nodes`, each that belonged to back end
// number `failed` goes to a later back end.
static MIDGE_OWN_FRAME midge_status reassign(const range *nodes, const checkpoint *before,
                                             uint32_t failed) {
    midge_emitter *emitter = nodes->emitter;
    *(before->last ? &before->last->next : &emitter->first) = NULL;
    emitter->last = before->last;
    emitter->step_count = before->step_count;
    emitter->buffers.count = before->buffer_count;
    visit_outputs(nodes, forget_place, NULL);
    for (uint32_t index = nodes->first; index < nodes->end; index++) {
        const midge_node_record *record = &nodes->graph->nodes[index];
        if (!record->folded && record->backend == failed)
            MIDGE_TRY(assign_backend(nodes->graph, index, failed + 1));
    }
    return MIDGE_OK;
}

// If a back end cannot lower a partition, that partition falls back to the later back ends. If a
// plug-in fails, all its partitions do.
static midge_status lower_partitions(const range *work) {
    const midge_graph *graph = work->graph;
    const checkpoint start = checkpoint_of(work->emitter);
    for (uint32_t next = work->first; next < work->end;) {
        if (graph->nodes[next].folded) {
            next++;
            continue;
        }
        const uint32_t number = graph->nodes[next].backend;
        const midge_backend *backend = graph->settings->backends[number];
        const midge_partition partition = partition_at(work, next);
        const checkpoint before = checkpoint_of(work->emitter);
        const midge_status status = backend->lower(backend, &partition);
        if (status == MIDGE_OK) {
            next = partition.end;
            continue;
        }
        if (status != MIDGE_ERROR_UNSUPPORTED || number + 1 == graph->settings->backend_count)
            return status;
        if (!backend->is_plugin)
            midge_warn(graph, backend->name, "has left some nodes to the next back end");
        const range *lost = backend->is_plugin ? work : &partition;
        MIDGE_TRY(reassign(lost, backend->is_plugin ? &start : &before, number));
        next = lost->first;
    }
    return MIDGE_OK;
}

static midge_status lower_range(const range *work) {
    visit_outputs(work, forget_place, NULL);
    for (uint32_t index = work->first; index < work->end; index++) {
        if (!work->graph->nodes[index].folded)
            MIDGE_TRY(assign_backend(work->graph, index, 0));
    }
    return lower_partitions(work);
}

// Where a range's buffers have been laid out.
typedef struct {
    const midge_emitter *emitter;
    uint32_t region;
} placement;

static midge_operand resolve(midge_operand operand, const placement *layout) {
    const uint32_t number = operand.region - MIDGE_PENDING;
    if (operand.region < MIDGE_PENDING || number < layout->emitter->first_buffer)
        return operand;
    const midge_buffer *buffers = layout->emitter->buffers.items;
    return (midge_operand){layout->region, buffers[number].offset + operand.offset};
}

static void resolve_place(midge_tensor_record *record, const void *layout) {
    record->place = resolve(record->place, layout);
}

// A tight layout takes time quadratic in the number of buffers, and a callee is laid out once for
// each call. So callees with more than 64 buffers share a budget of 65,536 buffers. Those that
// exceed it get the loose layout.
static bool may_lay_out_tightly(const midge_graph *graph, uint32_t buffers) {
    enum { FEW_BUFFERS = 64, ALLOWANCE = 1 << 16 };
    if (!graph->caller || buffers <= FEW_BUFFERS)
        return true;
    if (buffers > ALLOWANCE - graph->root->callee_buffers)
        return false;
    graph->root->callee_buffers += buffers;
    return true;
}

// Lays the buffers of a lowered range out from the start of `region`.
static MIDGE_OWN_FRAME midge_status lay_out_range(const range *work, uint32_t region,
                                                  uint32_t *bytes) {
    midge_graph *graph = work->graph;
    midge_emitter *emitter = work->emitter;
    if (!graph->awaits_data)
        MIDGE_TRY(place_visible_constants(work));
#if MIDGE_HOSTED
    if (midge_bindings_of(graph) && region == MIDGE_REGION_ACTIVATIONS)
        MIDGE_TRY(midge_place_bound_tensors(graph, emitter));
#endif
    midge_buffer *buffers = (midge_buffer *)emitter->buffers.items + emitter->first_buffer;
    const uint32_t count = emitter->buffers.count - emitter->first_buffer;
    MIDGE_TRY((may_lay_out_tightly(graph, count) ? midge_lay_out : midge_lay_out_loosely)(
        buffers, count, graph->memory, bytes, graph->error));

    const placement layout = {emitter, region};
    visit_outputs(work, resolve_place, &layout);
    for (midge_step *step = emitter->first; step; step = step->next) {
        for (size_t i = 0; i < step->kind->operand_count; i++)
            step->operands[i] = resolve(step->operands[i], &layout);
    }
    return MIDGE_OK;
}

// A callee is laid out by itself, inside one scratch buffer of the calling node.
static midge_status lower_callee(midge_node *node, midge_graph *callee) {
    midge_emitter *outer = node->emitter;
    if (node->callee_memory.region == MIDGE_REGION_NONE)
        node->callee_memory = midge_scratch(node, 0);
    MIDGE_TRY(node->emit_status);

    midge_emitter emitter = {.buffers = outer->buffers,
                             .first_buffer = outer->buffers.count,
                             .lower_callee = lower_callee};
    range work = {callee, &emitter, 0, callee->prepared};
    uint32_t bytes;
    MIDGE_TRY(lower_range(&work));
    MIDGE_TRY(lay_out_range(&work, node->callee_memory.region, &bytes));

    outer->buffers = emitter.buffers;
    outer->buffers.count = emitter.first_buffer;
    midge_buffer *buffers = outer->buffers.items;
    midge_buffer *shared = &buffers[node->callee_memory.region - MIDGE_PENDING];
    shared->bytes = MIDGE_MAX(shared->bytes, bytes);
    midge_emitter_append(outer, emitter.first, emitter.last, emitter.step_count);
    return MIDGE_OK;
}

// Places the model's inputs, if the range is its first, and chooses the range's region.
static MIDGE_OWN_FRAME midge_status start_range(const range *work, bool is_first,
                                                midge_plan *plan) {
    midge_graph *graph = work->graph;
    // This count of buffers is usually exact. That matters in a caller's buffer, where growing a
    // list wastes its old memory.
    const uint32_t inputs = is_first ? graph->file.inputs.count : 0;
    if (!midge_list_reserve(&work->emitter->buffers, graph->memory, MIDGE_TEMPORARY,
                            inputs + work->end - work->first, sizeof(midge_buffer)))
        return MIDGE_ERROR_MEMORY;
    for (uint32_t i = 0; i < inputs; i++)
        MIDGE_TRY(place_tensor(work, midge_vector_int32(graph->file.inputs, i)));

    midge_operand start = {MIDGE_REGION_ACTIVATIONS, 0};
    if (!is_first && !midge_graph_place(graph, NULL, &start))
        return MIDGE_ERROR_MEMORY;
    *plan = (midge_plan){.activation_region = start.region};
    return MIDGE_OK;
}

static MIDGE_OWN_FRAME midge_status finish_range(const range *work, bool is_first,
                                                 midge_plan *plan) {
    midge_graph *graph = work->graph;
    MIDGE_TRY(lay_out_range(work, plan->activation_region, &plan->activation_bytes));
    plan->steps = work->emitter->first;
    plan->buffers = work->emitter->buffers;
    for (uint32_t i = 0; is_first && i < graph->file.inputs.count; i++)
        resolve_place(&graph->tensors[midge_vector_int32(graph->file.inputs, i)],
                      &(placement){work->emitter, plan->activation_region});
    return MIDGE_OK;
}

// Plans the prepared nodes from `first` on.
static midge_status plan_prepared(midge_graph *graph, uint32_t first, bool is_first,
                                  midge_plan *plan) {
    midge_emitter emitter = {.lower_callee = lower_callee};
    const range work = {graph, &emitter, first, graph->prepared};
    MIDGE_TRY(start_range(&work, is_first, plan));
    MIDGE_TRY(lower_range(&work));
    return finish_range(&work, is_first, plan);
}

midge_status midge_plan_first_range(midge_graph *graph, midge_plan *plan) {
    return plan_prepared(graph, 0, true, plan);
}

midge_status midge_plan_range(midge_graph *graph, midge_plan *plan) {
    const bool is_first = !graph->awaits_data;
    const uint32_t first = graph->prepared;
    MIDGE_TRY(midge_graph_prepare(graph));
    return plan_prepared(graph, first, is_first, plan);
}
