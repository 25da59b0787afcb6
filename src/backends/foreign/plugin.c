// A plug-in as a back end. Each of its partitions becomes one step.

#include "midge/plugin.h"

#include "backends/foreign/builtin_options.h"
#include "backends/foreign/handover.h"
#include "base/sort.h"
#include "midge/operators.h"
#include "steps/control/foreign.h"

typedef struct {
    midge_backend base;
    const midge_plugin *plugin;
    void *session;
    void (*warn)(void *user, const char *message);
    void *warn_user;
    bool is_open;
    bool has_claimed;
    bool has_failed;
    bool is_dismissed; // review() has already dealt with this plug-in.
} hosted;

// A plug-in that was built for an earlier release has a shorter struct.
#define HAS_FIELD(plugin, field) ((plugin)->size > offsetof(midge_plugin, field))

static hosted *plugin_of(const midge_backend *backend) {
    return (hosted *)backend;
}

static void warn(const hosted *self, const char *event, const char *reason) {
    midge_error text;
    (void)midge_fail(&text, MIDGE_OK, "the plug-in \"%.*s\" %s, so the model runs without it%s%s",
                     80, self->base.name, event, *reason ? ": " : "", reason);
    if (self->warn)
        self->warn(self->warn_user, text.message);
}

static midge_status give_up(hosted *self, const char *reason, midge_error *error) {
    self->has_failed = true;
    self->base.wants_rewrites = false;
    // Have review() look again: its last call may not have led to a new plan.
    self->is_dismissed = false;
    warn(self, "has failed", reason);
    return midge_fail(error, MIDGE_ERROR_UNSUPPORTED, "the plug-in \"%.*s\" has failed: %s", 80,
                      self->base.name, reason);
}

// Claiming ----------------------------------------------------------------------------------------

static bool claims(const midge_backend *self, midge_node *node) {
    const midge_node_record *record = &node->graph->nodes[node->index];
    return record->is_claimed && node->graph->settings->backends[record->backend] == self &&
           !plugin_of(self)->has_failed;
}

static bool find_claimant(const midge_graph *graph, uint32_t node, uint8_t *backend) {
    const midge_node_view view = midge_view_with_builtin_options(graph, node, NULL);
    const bool is_of_file = midge_source_of(graph, node).is_copy;
    for (uint8_t i = 0; graph->settings->backends[i]->is_plugin; i++) {
        hosted *self = plugin_of(graph->settings->backends[i]);
        if (!self->has_failed && (is_of_file || self->base.wants_rewrites) &&
            self->plugin->claims(self->session, &view.base)) {
            self->has_claimed = true;
            *backend = i;
            return true;
        }
    }
    return false;
}

static bool review(const midge_settings *settings) {
    bool has_new_failure = false;
    for (size_t i = 0; settings->backends[i]->is_plugin; i++) {
        hosted *self = plugin_of(settings->backends[i]);
        if (self->is_dismissed || (self->has_claimed && !self->has_failed))
            continue;
        self->is_dismissed = true;
        has_new_failure = has_new_failure || self->has_claimed;
        if (!self->has_failed)
            warn(self, "has claimed no node", "");
    }
    return has_new_failure;
}

// Running -----------------------------------------------------------------------------------------

typedef struct {
    hosted *backend;
    void *program;
    bool is_lowered;
    size_t input_count;
} lowered;

static midge_status run(const midge_call *call) {
    const midge_tensor *tensors = midge_call_operand(call, 0);
    const lowered *own = midge_call_operand(call, 1);
    const char *reason =
        own->backend->plugin->run(own->program, tensors, tensors + own->input_count);
    if (reason == midge_reason_cancelled)
        return midge_fail(call->context->error, MIDGE_ERROR_CANCELLED, "the run was cancelled");
    return reason ? give_up(own->backend, reason, call->context->error) : MIDGE_OK;
}

static const midge_step_kind step_kind = {.run = run, .name = "plugin", .operand_count = 2};

static void free_program(void *argument) {
    const lowered *own = argument;
    if (own->is_lowered && own->backend->plugin->free)
        own->backend->plugin->free(own->program);
}

// Lowering ----------------------------------------------------------------------------------------

typedef struct {
    midge_node node;
    midge_node_view view;
} member;

typedef struct {
    const midge_partition *partition;
    member *members;
    const midge_operation **operations;
    size_t count;
    midge_list tensors; // The inputs, and then the outputs.
    uint32_t input_count;
} partition_info;

static void *allocate(const partition_info *work, size_t count, size_t item_size) {
    return midge_allocate(work->partition->graph->memory, MIDGE_TEMPORARY, count, item_size);
}

static bool add_tensor(partition_info *work, midge_tensor tensor) {
    midge_tensor *added = midge_list_grow(&work->tensors, work->partition->graph->memory,
                                          MIDGE_TEMPORARY, sizeof tensor);
    tensor.data = NULL;
    if (added)
        *added = tensor;
    return added != NULL;
}

static bool find_members(partition_info *work) {
    const midge_partition *partition = work->partition;
    work->members = allocate(work, partition->end - partition->first, sizeof(member));
    work->operations =
        allocate(work, partition->end - partition->first, sizeof(const midge_operation *));
    if (!work->members || !work->operations)
        return false;
    for (uint32_t index = partition->first; index < partition->end; index++) {
        if (partition->graph->nodes[index].folded)
            continue;
        member *own = &work->members[work->count];
        own->node = midge_graph_node(partition->graph, index);
        own->view = midge_view_with_builtin_options(partition->graph, index, &own->node);
        work->operations[work->count++] = &own->view.base;
    }
    return true;
}

// A node's use of a tensor that is not constant.
typedef struct {
    int32_t tensor;
    bool is_from_outside;
} tensor_reference;

static int compare_mentions(const void *mentions, uint32_t a, uint32_t b) {
    return MIDGE_COMPARE(((const tensor_reference *)mentions)[a].tensor,
                         ((const tensor_reference *)mentions)[b].tensor);
}

static uint32_t list_mentions(const partition_info *work, tensor_reference *mentions) {
    uint32_t count = 0;
    for (const member *own = work->members; own < work->members + work->count; own++) {
        for (uint32_t i = 0; i < own->node.file.inputs.count; i++) {
            const midge_tensor input = midge_node_input(&own->node, i);
            if (!midge_node_is_constant(&own->node, &input))
                mentions[count++] = (tensor_reference){input.index, true};
        }
        for (uint32_t i = 0; i < own->node.file.outputs.count; i++)
            mentions[count++] =
                (tensor_reference){midge_vector_int32(own->node.file.outputs, i), false};
    }
    return count;
}

// Finds the partition's inputs: the tensors that its nodes first mention as an input.
static bool find_inputs(partition_info *work) {
    size_t most = 0;
    for (const member *own = work->members; own < work->members + work->count; own++)
        most += (size_t)own->node.file.inputs.count + own->node.file.outputs.count;
    tensor_reference *mentions = allocate(work, most, sizeof *mentions);
    uint32_t *order = allocate(work, most, sizeof *order);
    if (!mentions || !order)
        return false;
    const uint32_t count = list_mentions(work, mentions);
    midge_argsort(order, count, compare_mentions, mentions);
    for (uint32_t i = 1; i < count; i++) {
        if (compare_mentions(mentions, order[i - 1], order[i]) == 0)
            mentions[order[i]].is_from_outside = false;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (mentions[i].is_from_outside &&
            !add_tensor(work, midge_graph_tensor(work->partition->graph, mentions[i].tensor)))
            return false;
    }
    work->input_count = work->tensors.count;
    return true;
}

static bool find_outputs(partition_info *work) {
    const midge_partition *partition = work->partition;
    for (const member *own = work->members; own < work->members + work->count; own++) {
        for (uint32_t i = 0; i < own->node.file.outputs.count; i++) {
            const midge_tensor output = midge_node_output(&own->node, i);
            if (partition->graph->tensors[output.index].last_reader >= partition->end &&
                !add_tensor(work, output))
                return false;
        }
    }
    return true;
}

// The step runs at the last node's place, so that all its inputs and outputs are alive together.
static midge_status emit(const partition_info *work, lowered *own) {
    midge_node *last = &work->members[work->count - 1].node;
    last->emitter = work->partition->emitter;
    const midge_operand array =
        midge_scratch(last, (uint64_t)work->tensors.count * MIDGE_TENSOR_ROOM);
    midge_handover handover = {last, work->tensors.items, work->input_count, work->tensors.count};
    MIDGE_TRY(midge_hand_over(&handover, array));
    MIDGE_TRY(midge_emit(last, &step_kind, NULL, 0,
                         (midge_operand[]){array, midge_operand_at(last, own)}));
    return midge_take_back(&handover);
}

static midge_status lower(const midge_backend *backend, const midge_partition *partition) {
    hosted *self = plugin_of(backend);
    midge_memory *memory = partition->graph->memory;
    partition_info work = {partition};
    lowered *own = midge_allocate(memory, MIDGE_LASTING, 1, sizeof *own);
    if (!own || !find_members(&work) || !find_inputs(&work) || !find_outputs(&work))
        return MIDGE_ERROR_MEMORY;
    *own = (lowered){self, .input_count = work.input_count};
    if (!midge_add_cleanup(memory, free_program, own))
        return MIDGE_ERROR_MEMORY;
    for (size_t i = 0; i < work.count; i++)
        MIDGE_TRY(midge_expand_constants(&work.members[i].node));

    const midge_tensor *tensors = work.tensors.items;
    const midge_plugin_partition view = {work.operations,
                                         work.count,
                                         tensors,
                                         work.input_count,
                                         tensors ? tensors + work.input_count : NULL,
                                         work.tensors.count - work.input_count};
    const char *reason = self->plugin->lower(self->session, &view, &own->program);
    own->is_lowered = !reason;
    return reason ? give_up(self, reason, partition->graph->error) : emit(&work, own);
}

// Sessions ----------------------------------------------------------------------------------------

static void close_session(void *argument) {
    const hosted *self = argument;
    if (self->is_open && self->plugin->close)
        self->plugin->close(self->session);
}

static midge_status open_plugin(const midge_options *options, const midge_plugin *plugin,
                                midge_memory *memory, const midge_backend **backend) {
    hosted *self = midge_allocate(memory, MIDGE_LASTING, 1, sizeof *self);
    if (!self)
        return MIDGE_ERROR_MEMORY;
    const bool wants_rewrites =
        HAS_FIELD(plugin, takes_fused_operators) && plugin->takes_fused_operators;
    *self = (hosted){{plugin->name, claims, lower, .moves_nodes = true,
                      .wants_rewrites = wants_rewrites, .is_plugin = true},
                     plugin,
                     plugin->user,
                     options->warn,
                     options->warn_user};
    if (!midge_add_cleanup(memory, close_session, self))
        return MIDGE_ERROR_MEMORY;
    const char *reason = plugin->open ? plugin->open(plugin->user, &self->session) : NULL;
    self->is_open = !reason;
    if (reason)
        (void)give_up(self, reason, NULL);
    *backend = &self->base;
    return MIDGE_OK;
}

static midge_status open_plugins(const midge_options *options, midge_settings *settings,
                                 midge_memory *memory, midge_error *error) {
    for (uint32_t i = 0; options->plugins && options->plugins[i]; i++) {
        const midge_plugin *plugin = options->plugins[i];
        if (i == MIDGE_MAX_PLUGINS || settings->backend_count == MIDGE_MAX_BACKENDS)
            return midge_fail(error, MIDGE_ERROR_ARGUMENT, "there are more than %u plug-ins",
                              (unsigned)i);
        if (plugin->size < offsetof(midge_plugin, infer_shapes) || !plugin->name ||
            !plugin->claims || !plugin->lower || !plugin->run)
            return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                              "plug-in %u lacks its size, its name or one of its functions",
                              (unsigned)i);
        for (uint32_t later = settings->backend_count++; later > i; later--)
            settings->backends[later] = settings->backends[later - 1];
        MIDGE_TRY(open_plugin(options, plugin, memory, &settings->backends[i]));
        settings->find_claimant = find_claimant;
        settings->review_plugins = review;
    }
    return MIDGE_OK;
}

// Operators that Midge lacks ----------------------------------------------------------------------

static bool is_resized(const midge_graph *graph) {
    for (uint32_t i = 0; i < graph->file.inputs.count; i++) {
        if (graph->tensors[midge_vector_int32(graph->file.inputs, i)].shape)
            return true;
    }
    return false;
}

static bool fits_signature(const midge_shape *shape, const midge_shape *signature) {
    bool fits = shape->rank == signature->rank;
    for (int32_t axis = 0; fits && axis < shape->rank; axis++)
        fits = signature->dims[axis] == -1 || signature->dims[axis] == shape->dims[axis];
    return fits;
}

// Whether the shapes of the node's inputs match the file's shape signatures.
static bool has_foreseen_inputs(const midge_node *node) {
    for (uint32_t i = 0; i < node->file.inputs.count; i++) {
        const midge_tensor input = midge_node_input(node, i);
        if (input.index < 0)
            continue;
        const midge_shape signature = midge_file_shape_signature(&node->graph->file, input.index);
        // A file may leave out the shape of a tensor that a node computes.
        const bool is_left_out = signature.rank == 0 && !is_resized(node->graph);
        if (!is_left_out && !fits_signature(&input.shape, &signature))
            return false;
    }
    return true;
}

static bool infer_shapes(const hosted *self, midge_node *node, midge_shape *shapes) {
    const midge_node_view view = midge_view_with_builtin_options(node->graph, node->index, node);
    return HAS_FIELD(self->plugin, infer_shapes) && self->plugin->infer_shapes &&
           self->plugin->infer_shapes(self->session, &view.base, shapes);
}

static midge_status prepare_foreign(midge_node *node) {
    const midge_graph *graph = node->graph;
    const midge_backend *backend = graph->settings->backends[graph->nodes[node->index].backend];
    midge_shape *shapes = midge_declared_output_shapes(node);
    if (!shapes)
        return MIDGE_ERROR_MEMORY;
    // If the node's plug-in has failed, the node is refused later, with that failure as the reason.
    if (!backend->is_plugin || !midge_has_reshaped_input(node))
        return midge_set_foreign_outputs(node, shapes);
    MIDGE_TRY(midge_expand_constants(node));
    if (!infer_shapes(plugin_of(backend), node, shapes) &&
        (midge_has_free_output(node) || !has_foreseen_inputs(node)))
        return midge_unsupported(node,
                                 "has an input whose shape is not the file's, and the plug-in "
                                 "\"%.*s\" does not tell the shapes of its outputs",
                                 80, backend->name);
    return midge_set_foreign_outputs(node, shapes);
}

static const midge_op_def foreign = {MIDGE_CODE_FOREIGN,
                                     {0, MIDGE_ANY_COUNT - 1, MIDGE_ANY_COUNT},
                                     .has_effects = true,
                                     .prepare = prepare_foreign};

const midge_operator midge_op_plugins = {&foreign, .open = open_plugins};
