#include "plan/plan.h"

#include "plan/backend.h"
#include "plan/layout.h"

// The nodes being planned, whichever back ends they go to.
typedef struct {
    midge_partition nodes;
    bool places_inputs;
    uint32_t excluded; // A bit for each back end that has failed.
} range;

midge_status midge_lower_by_rows(const midge_backend *owner, const midge_partition *partition) {
    for (uint32_t index = partition->first; index < partition->end; index++) {
        if (partition->graph->nodes[index].folded)
            continue;
        midge_node node = midge_graph_node(partition->graph, index);
        node.emitter = partition->emitter;
        MIDGE_TRY(midge_node_blame(&node, midge_node_lower(&node, midge_node_row(&node, owner))));
    }
    return MIDGE_OK;
}

static midge_status assign_backend(const range *work, uint32_t index) {
    midge_graph *graph = work->nodes.graph;
    midge_node node = midge_graph_node(graph, index);
    for (uint32_t i = 0; i < graph->settings->backend_count; i++) {
        const midge_backend *backend = graph->settings->backends[i];
        if (!(work->excluded >> i & 1) && backend->claims(backend, &node)) {
            graph->nodes[index].backend = (uint8_t)i;
            return MIDGE_OK;
        }
    }
    return midge_node_blame(
        &node, midge_unsupported(
                   &node, "no back end claims it: add its reference row to the operator table"));
}

// On failure, `culprit` is the back end that failed.
static midge_status lower_partitions(const range *work, uint32_t *culprit) {
    const midge_node_record *nodes = work->nodes.graph->nodes;
    midge_partition partition = work->nodes;
    while (partition.first < work->nodes.end) {
        if (nodes[partition.first].folded) {
            partition.first++;
            continue;
        }
        *culprit = nodes[partition.first].backend;
        partition.end = partition.first;
        while (partition.end < work->nodes.end &&
               (nodes[partition.end].folded || nodes[partition.end].backend == *culprit))
            partition.end++;
        const midge_backend *backend = partition.graph->settings->backends[*culprit];
        MIDGE_TRY(backend->lower(backend, &partition));
        partition.first = partition.end;
    }
    return MIDGE_OK;
}

// Tensors that the caller reads or writes need a place even if no step mentions them.
static midge_status place_tensor(const range *work, int32_t index) {
    midge_graph *graph = work->nodes.graph;
    midge_node caller = {
        .graph = graph,
        .index = work->nodes.first,
        .error = graph->error,
        .emitter = work->nodes.emitter,
    };
    const midge_tensor tensor = midge_graph_tensor(graph, index);
    midge_operand_of(&caller, &tensor);
    return caller.emit_status;
}

static midge_status place_visible_constants(const range *work) {
    const midge_graph *graph = work->nodes.graph;
    for (uint32_t i = 0; i < graph->file.tensors.count; i++) {
        const midge_tensor_record *record = &graph->tensors[i];
        if (record->last_reader == MIDGE_FOREVER &&
            (record->origin == MIDGE_ORIGIN_LOOSE || record->origin == MIDGE_ORIGIN_DEFERRED))
            MIDGE_TRY(place_tensor(work, (int32_t)i));
    }
    return MIDGE_OK;
}

// Calls `visit` on the record of each tensor that the range places.
static void visit_places(const range *work, void (*visit)(midge_tensor_record *, const void *),
                         const void *argument) {
    midge_graph *graph = work->nodes.graph;
    for (uint32_t i = 0; work->places_inputs && i < graph->file.inputs.count; i++)
        visit(&graph->tensors[midge_vector_int32(graph->file.inputs, i)], argument);
    for (uint32_t index = work->nodes.first; index < work->nodes.end; index++) {
        const midge_vector outputs = midge_file_node_at(&graph->file, index).outputs;
        for (uint32_t i = 0; !graph->nodes[index].folded && i < outputs.count; i++)
            visit(&graph->tensors[midge_vector_int32(outputs, i)], argument);
    }
}

static void forget_place(midge_tensor_record *record, const void *unused) {
    (void)unused;
    record->place = (midge_operand){MIDGE_REGION_NONE, 0};
}

static midge_status lower_range(range *work) {
    midge_graph *graph = work->nodes.graph;
    midge_emitter *emitter = work->nodes.emitter;
    for (;;) {
        for (uint32_t index = work->nodes.first; index < work->nodes.end; index++) {
            if (!graph->nodes[index].folded)
                MIDGE_TRY(assign_backend(work, index));
        }
        for (uint32_t i = 0; work->places_inputs && i < graph->file.inputs.count; i++)
            MIDGE_TRY(place_tensor(work, midge_vector_int32(graph->file.inputs, i)));

        uint32_t culprit = 0;
        const midge_status status = lower_partitions(work, &culprit);
        if (status != MIDGE_ERROR_UNSUPPORTED || culprit + 1 == graph->settings->backend_count)
            return status;

        work->excluded |= 1u << culprit;
        visit_places(work, forget_place, NULL);
        emitter->buffers.count = 0;
        emitter->first = emitter->last = NULL;
    }
}

typedef struct {
    const midge_buffer *buffers;
    uint32_t region;
} placement;

static midge_operand resolve(midge_operand operand, const placement *layout) {
    if (operand.region < MIDGE_PENDING)
        return operand;
    const midge_buffer *buffer = &layout->buffers[operand.region - MIDGE_PENDING];
    return (midge_operand){layout->region, buffer->offset + operand.offset};
}

static void resolve_place(midge_tensor_record *record, const void *layout) {
    record->place = resolve(record->place, layout);
}

midge_status midge_plan_range(midge_graph *graph, midge_plan *plan) {
    midge_emitter emitter = {0};
    range work = {.nodes = {graph, &emitter, graph->prepared},
                  .places_inputs = !graph->awaits_data};
    MIDGE_TRY(midge_graph_prepare(graph));
    work.nodes.end = graph->prepared;

    // Usually exact, which matters in a caller's buffer: there a list that grows leaves waste.
    const uint32_t likely_buffers = graph->file.inputs.count + work.nodes.end - work.nodes.first;
    if (!midge_list_reserve(&emitter.buffers, graph->memory, MIDGE_TEMPORARY, likely_buffers,
                            sizeof(midge_buffer)))
        return MIDGE_ERROR_MEMORY;
    MIDGE_TRY(lower_range(&work));
    if (!graph->awaits_data)
        MIDGE_TRY(place_visible_constants(&work));

    *plan = (midge_plan){.steps = emitter.first};
    MIDGE_TRY(midge_lay_out(emitter.buffers.items, emitter.buffers.count, graph->memory,
                            &plan->activation_bytes, graph->error));
    midge_operand start = {MIDGE_REGION_ACTIVATIONS, 0};
    if (!work.places_inputs && !midge_graph_place(graph, NULL, &start))
        return MIDGE_ERROR_MEMORY;
    plan->activation_region = start.region;

    const placement layout = {emitter.buffers.items, start.region};
    visit_places(&work, resolve_place, &layout);
    for (midge_step *step = emitter.first; step; step = step->next) {
        for (size_t i = 0; i < step->kind->operand_count; i++)
            step->operands[i] = resolve(step->operands[i], &layout);
    }
    return MIDGE_OK;
}

midge_status midge_plan_allocate(const midge_plan *plan, midge_memory *memory,
                                 midge_region *regions) {
    uint8_t *base = midge_allocate(memory, MIDGE_LASTING, plan->activation_bytes, 1);
    regions[plan->activation_region].base = base;
    return base ? MIDGE_OK : MIDGE_ERROR_MEMORY;
}
