// The delegate is first applied to the whole subgraph as a trial, only to learn which nodes it
// wants. It is then applied again to each partition alone, with the planned shapes. So a resize
// applies the delegate afresh, as it does in TensorFlow Lite.

#include "host/adapter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/foreign/operation.h"
#include "host/delegation.h"

typedef struct {
    TfLiteDelegate *delegate;
    tflite_host host; // Opened by the trial.
    bool has_had_trial;
    bool *is_wanted; // For each node. NULL if the trial has failed.
    char reason[256];
} session;

static const char *keep_reason(session *self, const char *reason) {
    snprintf(self->reason, sizeof self->reason, "%s", reason);
    return self->reason;
}

// Claiming ----------------------------------------------------------------------------------------

static void list_wanted(tflite_delegation *trial, bool *is_wanted) {
    for (int i = 0; i < trial->plan->size; i++) {
        const uint32_t index = (uint32_t)trial->plan->data[i];
        if (index < trial->context.file.nodes.count)
            continue;
        const TfLiteIntArray *replaced = tflite_context_node(&trial->context, index)->replaced;
        for (int k = 0; k < replaced->size; k++)
            is_wanted[replaced->data[k]] = true;
    }
}

static void hold_trial(session *self, const midge_graph *graph) {
    const midge_subgraph users_file = midge_source_subgraph(graph), *file = &users_file;
    tflite_delegation *trial = tflite_host_open(&self->host, file, graph->settings)
                                   ? tflite_trial_create(&self->host)
                                   : NULL;
    const char *reason = trial ? tflite_delegate(trial, self->delegate) : TFLITE_NO_MEMORY;
    self->is_wanted =
        reason ? NULL : calloc((size_t)file->nodes.count + 1, sizeof *self->is_wanted);
    if (self->is_wanted)
        list_wanted(trial, self->is_wanted);
    else
        keep_reason(self, reason ? reason : TFLITE_NO_MEMORY);
    tflite_delegation_free(trial);
    self->has_had_trial = true;
}

// After a failed trial, this claims every node. Only `lower` can return a reason, so that is how
// the trial's error reaches the user.
static bool claims(void *argument, const midge_operation *operation) {
    session *self = argument;
    if (!self->has_had_trial)
        hold_trial(self, midge_node_view_of(operation)->graph);
    return !self->is_wanted || self->is_wanted[operation->node];
}

// Lowering ----------------------------------------------------------------------------------------

typedef struct {
    tflite_delegation *delegation;
    size_t input_count;
    size_t output_count;
} program;

static void free_program(void *argument) {
    program *self = argument;
    tflite_delegation_free(self->delegation);
    free(self);
}

static const char *take_tensor(TfLiteContext *context, midge_tensor actual) {
    if (actual.index < 0)
        return NULL;
    TfLiteTensor *tensor = &context->tensors[actual.index];
    if (tensor->allocation_type == kTfLiteMmapRo)
        return NULL;
    if (!midge_type_bits(actual.type))
        return "Midge gives delegates no strings, resources or variants";
    if (!tflite_set_shape(tensor, &actual.shape) || (actual.data && !tflite_allocate(tensor)))
        return TFLITE_NO_MEMORY;
    if (actual.data) { // Midge has computed this constant.
        memcpy(tensor->data.data, actual.data, actual.bytes);
        tensor->allocation_type = kTfLiteMmapRo;
    }
    return NULL;
}

static const char *take_nodes(tflite_delegation *delegation,
                              const midge_plugin_partition *partition) {
    const char *reason = NULL;
    for (size_t i = 0; i < partition->operation_count; i++) {
        const midge_operation *operation = partition->operations[i];
        delegation->plan->data[delegation->plan->size++] = operation->node;
        for (size_t k = 0; !reason && k < operation->input_count; k++)
            reason = take_tensor(&delegation->context.base, operation->input(operation, k));
        for (size_t k = 0; !reason && k < operation->output_count; k++)
            reason = take_tensor(&delegation->context.base, operation->output(operation, k));
    }
    for (size_t i = 0; i < partition->output_count; i++)
        delegation->host->uses[partition->outputs[i].index].is_wanted = true;
    return reason;
}

static bool allocate_all(TfLiteContext *context, const TfLiteIntArray *tensors) {
    for (int i = 0; i < tensors->size; i++) {
        if (tensors->data[i] >= 0 && !tflite_allocate(&context->tensors[tensors->data[i]]))
            return false;
    }
    return true;
}

static const char *prepare_kernels(tflite_delegation *delegation) {
    tflite_context *context = &delegation->context;
    for (int i = 0; i < delegation->plan->size; i++) {
        if ((uint32_t)delegation->plan->data[i] < context->file.nodes.count)
            return "it has declined a node, now that the shapes are known";
        tflite_node *kernel = tflite_context_node(context, (uint32_t)delegation->plan->data[i]);
        const char *reason = tflite_prepare_node(context, kernel);
        if (reason)
            return reason;
        if (!allocate_all(&context->base, kernel->node.inputs) ||
            !allocate_all(&context->base, kernel->node.outputs))
            return TFLITE_NO_MEMORY;
    }
    return NULL;
}

static const char *check_sizes(const TfLiteContext *context,
                               const midge_plugin_partition *partition) {
    for (size_t i = 0; i < partition->output_count; i++) {
        if (context->tensors[partition->outputs[i].index].bytes != partition->outputs[i].bytes)
            return "it has given an output another size than Midge expects";
    }
    return NULL;
}

static tflite_delegation *create_delegation(tflite_host *host,
                                            const midge_plugin_partition *partition) {
    const uint32_t count = (uint32_t)partition->operation_count;
    uint32_t *nodes = calloc((size_t)count + 1, sizeof *nodes);
    for (uint32_t i = 0; nodes && i < count; i++)
        nodes[i] = (uint32_t)partition->operations[i]->node;
    tflite_delegation *made = nodes ? tflite_delegation_create(host, nodes, count, false) : NULL;
    free(nodes);
    return made;
}

static const char *lower(void *argument, const midge_plugin_partition *partition, void **result) {
    session *self = argument;
    if (!self->is_wanted)
        return self->reason;
    program *made = malloc(sizeof *made);
    if (!made)
        return TFLITE_NO_MEMORY;
    *made = (program){create_delegation(&self->host, partition), partition->input_count,
                      partition->output_count};
    const char *reason =
        made->delegation ? take_nodes(made->delegation, partition) : TFLITE_NO_MEMORY;
    reason = reason ? reason : tflite_delegate(made->delegation, self->delegate);
    reason = reason ? reason : prepare_kernels(made->delegation);
    reason = reason ? reason : check_sizes(&made->delegation->context.base, partition);
    if (!reason) {
        *result = made;
        return NULL;
    }
    keep_reason(self, reason);
    free_program(made);
    return self->reason;
}

// Applies the delegate to this node alone, and sees how its `prepare` resizes the outputs.
static bool infer_shapes(void *argument, const midge_operation *operation, midge_shape *shapes) {
    session *self = argument;
    if (!self->is_wanted)
        return true; // The trial failed, and `lower` will report why.
    const midge_plugin_partition alone = {&operation, 1};
    tflite_delegation *delegation = create_delegation(&self->host, &alone);
    for (size_t i = 0; i < operation->output_count; i++)
        self->host.uses[operation->output(operation, i).index].is_wanted = true;
    const bool is_known = delegation && !take_nodes(delegation, &alone) &&
                          !tflite_delegate(delegation, self->delegate) &&
                          !prepare_kernels(delegation) && delegation->context.has_resized;
    for (size_t i = 0; is_known && i < operation->output_count; i++)
        shapes[i] = tflite_shape_of(
            delegation->context.base.tensors[operation->output(operation, i).index].dims);
    tflite_delegation_free(delegation);
    return is_known;
}

// Running -----------------------------------------------------------------------------------------

// Copies a tensor from the delegate back to Midge. A delegate works on its own copies of the
// tensors, which have the alignment and padding that it may expect, and never move.

static const char *fetch(tflite_context *context, const midge_tensor *wanted) {
    TfLiteTensor *tensor = &context->base.tensors[wanted->index];
    TfLiteDelegate *owner = tensor->delegate;
    if (tensor->data_is_stale && owner && owner->CopyFromBufferHandle &&
        owner->CopyFromBufferHandle(&context->base, owner, tensor->buffer_handle, tensor) !=
            kTfLiteOk)
        return tflite_reason(context, kTfLiteError, "it could not copy from its buffer");
    tensor->data_is_stale = false;
    if (tensor->bytes != wanted->bytes || !tensor->data.data)
        return "it has changed the size of an output";
    memcpy(wanted->data, tensor->data.data, wanted->bytes);
    return NULL;
}

static const char *run(void *argument, const midge_tensor *inputs, const midge_tensor *outputs) {
    const program *self = argument;
    tflite_context *context = &self->delegation->context;
    const TfLiteIntArray *plan = self->delegation->plan;
    tflite_context_enter(context);
    for (size_t i = 0; i < self->input_count; i++)
        memcpy(context->base.tensors[inputs[i].index].data.data, inputs[i].data, inputs[i].bytes);
    const char *reason = NULL;
    for (int i = 0; !reason && i < plan->size; i++)
        reason = tflite_invoke_node(context, tflite_context_node(context, (uint32_t)plan->data[i]));
    for (size_t i = 0; !reason && i < self->output_count; i++)
        reason = fetch(context, &outputs[i]);
    for (size_t i = 0; !reason && i < self->input_count; i++)
        reason =
            context->base.tensors[inputs[i].index].is_variable ? fetch(context, &inputs[i]) : NULL;
    return reason;
}

// Sessions ----------------------------------------------------------------------------------------

static const char *open_session(void *delegate, void **result) {
    session *self = *result = malloc(sizeof *self);
    if (self)
        *self = (session){delegate};
    return self ? NULL : TFLITE_NO_MEMORY;
}

static void close_session(void *argument) {
    session *self = argument;
    tflite_host_close(&self->host);
    free(self->is_wanted);
    free(self);
}

midge_plugin tflite_plugin_for(TfLiteDelegate *delegate, const char *name) {
    return (midge_plugin){
        sizeof(midge_plugin), name,         delegate,      claims,      lower, run,
        free_program,         open_session, close_session, infer_shapes};
}
