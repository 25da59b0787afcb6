#include "rewrite/rewrite.h"

#include "format/relocate.h"
#include "graph/node.h"
#include "graph/table.h"
#include "plan/backend.h"
#include "rewrite/passes.h"
#include "rewrite/write.h"

// The passes, in the order in which they run.
static const struct {
    const char *name; // As `midge info --rewrites` shows it.
    midge_node_pass *visit;
    void (*run)(midge_ir *ir); // For a pass over the whole graph, which has no `visit`.
} passes[] = {
    {"inline", midge_inline_composite},
    {"widen", .run = midge_widen},
    {"dilation", midge_fuse_dilation},
    {"prelu", midge_fuse_prelu},
    {"gates", midge_fuse_gate},
    {"norms", midge_fuse_norm},
    {"rotary", midge_fuse_rotary},
    {"transposes", midge_cancel_transposes},
    {"attention", midge_fuse_attention},
    {"adjoint", midge_use_adjoint},
    {"tables", midge_keep_table_compressed},
};

typedef struct {
    midge_graph *graph;
    const midge_rewrite_request *request;
    midge_graph unstarted;   // The graph as the caller gave it.
    size_t used_at_start[2]; // Of the graph's memory, by lifetime.
    midge_memory ir_memory;
} rewriter;

// Passes ------------------------------------------------------------------------------------------

static void run_passes(midge_ir *ir) {
    for (size_t i = 0; i < MIDGE_COUNT(passes); i++) {
        ir->pass = passes[i].name;
        for (midge_ir_tensor *tensor = ir->first_tensor; tensor; tensor = tensor->next)
            tensor->note = NULL;
        if (passes[i].run)
            passes[i].run(ir);
        for (midge_ir_node *node = ir->first; passes[i].visit && node && !ir->status;
             node = node->next)
            passes[i].visit(ir, node);
    }
}

// A copy would drop a newer option, and a node that is not prepared has not been refused for it
// yet.
static bool can_copy_nodes(const midge_ir *ir) {
    for (const midge_ir_node *node = ir->first; node; node = node->next) {
        if (midge_has_newer_options(node->file.table))
            return false;
    }
    return true;
}

static void run_order_pass(midge_ir *ir) {
    ir->pass = "order";
    midge_order_nodes(ir);
}

// `reference` runs no passes, so that their results can be checked against it.
static bool wants_passes(const midge_graph *graph) {
    return !graph->settings->skip_rewrites && !graph->offline_plan &&
           midge_backend_for_rewrites(graph->settings)->wants_rewrites;
}

// Writing -----------------------------------------------------------------------------------------

static midge_status abandon(const rewriter *self, midge_rewrite_obstacle obstacle) {
    *self->request->obstacle = obstacle;
    if (obstacle == MIDGE_OBSTACLE_REJECTED)
        midge_warn(self->graph, "a rewritten model", "has failed its checks, and is not used");
    return MIDGE_ERROR_UNSUPPORTED;
}

static midge_callees subgraphs_used_by(midge_file file, const midge_ir_node *node) {
    if (!node->file.table.start)
        return (midge_callees){0};
    const midge_callees callees = midge_file_callees(file, &node->file);
    return callees.count ? callees : midge_file_combiner(file, &node->file);
}

// Reads the subgraphs that `entry` may use, however indirectly. `irs` is cleared, and has an item
// for each subgraph of the model.
static midge_status read_callees(rewriter *self, midge_ir *entry, midge_ir **irs, uint32_t count) {
    midge_ir **queue = midge_ir_allocate(entry, count, sizeof(midge_ir *));
    if (!queue)
        return MIDGE_ERROR_MEMORY;
    queue[0] = irs[entry->file.index] = entry;
    for (uint32_t done = 0, queued = 1; done < queued; done++) {
        if (!can_copy_nodes(queue[done]))
            return abandon(self, MIDGE_OBSTACLE_NEWER_OPTIONS);
        for (const midge_ir_node *node = queue[done]->first; node; node = node->next) {
            const midge_callees callees = subgraphs_used_by(entry->file.file, node);
            for (uint32_t i = 0; i < callees.count; i++) {
                const uint32_t callee = (uint32_t)midge_callees_at(&callees, i);
                if (callee >= count || irs[callee])
                    continue;
                irs[callee] = queue[queued++] =
                    midge_ir_read(self->graph, callee, &self->ir_memory);
                if (!irs[callee])
                    return MIDGE_ERROR_MEMORY;
            }
        }
    }
    return MIDGE_OK;
}

// The caller's table may lack an operator that a pass has brought in. And an operator that the
// caller supplies must see only nodes of the file.
static bool can_run_new_nodes(const midge_ir *ir, const midge_subgraph *written) {
    uint32_t index = 0;
    for (const midge_ir_node *node = ir->first; node; node = node->next, index++) {
        if (node->source.is_copy)
            continue;
        const midge_file_node file_node = midge_file_node_at(written, index);
        if (midge_find_custom_operator(ir->settings, node->opcode) >= 0 ||
            midge_first_registration(ir->settings, written, &file_node) ==
                ir->settings->operator_count)
            return false;
    }
    return true;
}

static midge_status write_model(rewriter *self, midge_ir *entry, midge_rewritten *result) {
    midge_error *error = self->graph->error;
    if (entry->faulty_pass) {
        (void)midge_fail(error, MIDGE_ERROR_MODEL, "the pass %s has changed a claimed node",
                         entry->faulty_pass);
        return abandon(self, MIDGE_OBSTACLE_REJECTED);
    }
    const uint32_t count = midge_file_vector(entry->file.file, TFL_MODEL_SUBGRAPHS).count;
    midge_ir **irs = midge_ir_allocate(entry, count, sizeof(midge_ir *));
    if (!irs)
        return MIDGE_ERROR_MEMORY;
    MIDGE_TRY(read_callees(self, entry, irs, count));
    const midge_status status =
        midge_write_rewritten(&(midge_write_request){self->graph, irs, self->request->file_bytes,
                                                     self->request->memory, error},
                              result);
    if (status == MIDGE_ERROR_MEMORY)
        return status;
    if (status != MIDGE_OK)
        return abandon(self, status == MIDGE_ERROR_UNSUPPORTED ? MIDGE_OBSTACLE_SIZE
                                                               : MIDGE_OBSTACLE_REJECTED);
    const midge_subgraph written = midge_file_subgraph(result->file, entry->file.index);
    return can_run_new_nodes(entry, &written) ? MIDGE_OK : abandon(self, MIDGE_OBSTACLE_OPERATOR);
}

// Starting the graph ------------------------------------------------------------------------------

static midge_status prepare(rewriter *self, midge_rewritten model) {
    midge_graph *graph = self->graph;
    midge_memory_rewind(graph->memory, MIDGE_LASTING, self->used_at_start[MIDGE_LASTING]);
    midge_memory_rewind(graph->memory, MIDGE_TEMPORARY, self->used_at_start[MIDGE_TEMPORARY]);
    *graph = self->unstarted;
    graph->source_map = model.source_map;
    midge_entry entry = *self->request->entry;
    entry.subgraph = midge_file_subgraph(model.file, entry.subgraph.index);
    MIDGE_TRY(midge_start_entry(graph, &entry, self->request->input_shapes));
    return midge_graph_prepare(graph);
}

// The caller can still ask for the shape of a tensor that no node writes any more.
static midge_status keep_lost_shapes(midge_graph *graph, const midge_ir *ir) {
    for (int32_t index = 0; index < (int32_t)ir->file.tensors.count; index++) {
        if (ir->tensors[index].has_shape && graph->tensors[index].origin == MIDGE_ORIGIN_UNSET)
            MIDGE_TRY(midge_graph_set_shape(graph, index, &ir->tensors[index].shape));
    }
    return MIDGE_OK;
}

// Goes back to the graph's present model if the new one is refused.
static midge_status switch_model(rewriter *self, midge_rewritten model) {
    const midge_rewritten present = {self->graph->file.file, self->graph->source_map};
    const midge_status status = prepare(self, model);
    if (status == MIDGE_OK || status == MIDGE_ERROR_MEMORY)
        return status;
    (void)abandon(self, MIDGE_OBSTACLE_REJECTED);
    return prepare(self, present);
}

// Reads the graph into *ir, edits that, and starts the graph again if anything has changed.
static midge_status rewrite_once(rewriter *self, void (*edit)(midge_ir *), midge_ir **ir) {
    *ir = midge_ir_read(self->graph, self->graph->file.index, &self->ir_memory);
    if (!*ir)
        return MIDGE_ERROR_MEMORY;
    edit(*ir);
    if ((*ir)->status || !(*ir)->is_changed)
        return (*ir)->status;
    midge_rewritten model;
    const midge_status status = write_model(self, *ir, &model);
    if (status != MIDGE_OK)
        return status == MIDGE_ERROR_MEMORY ? status : MIDGE_OK;
    return switch_model(self, model);
}

static midge_status optimize(rewriter *self) {
    midge_ir *first, *second;
    MIDGE_TRY(rewrite_once(self, run_passes, &first));
    if (self->graph->settings->find_claimant)
        MIDGE_TRY(rewrite_once(self, run_order_pass, &second));
    return midge_is_rewritten(self->graph) ? keep_lost_shapes(self->graph, first) : MIDGE_OK;
}

midge_status midge_prepare_rewritten(midge_graph *graph, const midge_rewrite_request *request) {
    rewriter self = {
        .graph = graph,
        .request = request,
        .unstarted = *graph,
        .used_at_start = {graph->memory->used[0], graph->memory->used[1]},
        .ir_memory = midge_memory_on_heap(graph->memory->heap),
    };
    MIDGE_TRY(prepare(&self, (midge_rewritten){request->entry->subgraph.file}));
    const midge_status status = wants_passes(graph) ? optimize(&self) : MIDGE_OK;
    midge_memory_release(&self.ir_memory);
    return status;
}
