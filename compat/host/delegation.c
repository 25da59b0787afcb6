// Groups the nodes that a delegate asks for into partitions, in the same way as the rewrite pass
// `order`. Each partition becomes one delegate kernel.

#include "host/delegation.h"

#include <stdlib.h>
#include <string.h>

#include "graph/table.h"
#include "host/builtin_data.h"
#include "host/views.h"
#include "os/os.h"
#include "rewrite/partitions.h"

static tflite_delegation *own(TfLiteContext *context) {
    return (tflite_delegation *)context;
}

static TfLiteStatus get_plan(TfLiteContext *context, TfLiteIntArray **plan) {
    tflite_delegation *self = own(context);
    *plan = memcpy(self->plan_copy, self->plan, TfLiteIntArrayGetSizeInBytes(self->plan->size));
    return kTfLiteOk;
}

// Ordering ----------------------------------------------------------------------------------------

static midge_vector vector_of(const TfLiteIntArray *array) {
    return (midge_vector){(const uint8_t *)array->data, (uint32_t)array->size};
}

// Describes a node for midge_order_for_partitions. A delegate kernel, or an operator that Midge
// lacks, is assumed to have side effects.
static midge_owned_node describe_owned_node(tflite_delegation *self, int index, bool is_wanted) {
    const midge_subgraph *file = &self->context.file;
    if ((uint32_t)index >= file->nodes.count) {
        const TfLiteNode *kernel = &tflite_context_node(&self->context, (uint32_t)index)->node;
        return (midge_owned_node){vector_of(kernel->inputs), vector_of(kernel->outputs),
                                  MIDGE_OWNER_MIDGE, true};
    }
    const midge_settings *settings = self->host->settings;
    const midge_file_node node = midge_file_node_at(file, (uint32_t)index);
    const uint32_t row = midge_first_registration(settings, file, &node);
    return (midge_owned_node){node.inputs, node.outputs, is_wanted,
                              row == settings->operator_count ||
                                  settings->operators[row]->def->has_effects};
}

// Returns a node's position among the file's nodes in this delegation, or their count if it is not
// one of them.
static uint32_t position_of(const tflite_delegation *self, int node) {
    return tflite_node_position(&self->context, (uint32_t)node);
}

// Fills `ordered_plan`. Only a trial needs reordering, since any other delegation is one partition.
static bool order_plan(tflite_delegation *self, const bool *is_wanted) {
    const TfLiteIntArray *plan = self->plan;
    memcpy(self->ordered_plan, plan, TfLiteIntArrayGetSizeInBytes(plan->size));
    if (!self->is_trial)
        return true;
    const uint32_t count = (uint32_t)plan->size;
    midge_memory memory = midge_memory_on_heap(&midge_os_heap);
    midge_owned_node *nodes = midge_allocate(&memory, MIDGE_TEMPORARY, count, sizeof *nodes);
    for (uint32_t i = 0; nodes && i < count; i++)
        nodes[i] =
            describe_owned_node(self, plan->data[i], is_wanted[position_of(self, plan->data[i])]);
    const uint32_t *order =
        nodes ? midge_order_for_partitions(&self->context.file, nodes, count, &memory) : NULL;
    const bool is_ordered = order != NULL;
    for (uint32_t i = 0; is_ordered && i < count; i++)
        self->ordered_plan->data[i] = plan->data[order[i]];
    midge_memory_release(&memory);
    return is_ordered;
}

// Partitions --------------------------------------------------------------------------------------

static TfLiteIntArray *make_array(tflite_delegation *self, size_t room) {
    TfLiteIntArray *array =
        midge_allocate(&self->context.memory, MIDGE_LASTING, room + 1, sizeof(int));
    if (array)
        array->size = 0;
    return array;
}

// Adds `change` to the count of reads, for each input of a node.
static void count_reads(const tflite_host *host, uint32_t node, int change) {
    const midge_vector inputs = midge_file_node_at(&host->whole.file, node).inputs;
    for (uint32_t i = 0; i < inputs.count; i++) {
        if (midge_vector_int32(inputs, i) >= 0)
            host->uses[midge_vector_int32(inputs, i)].reads += (uint32_t)change;
    }
}

// Lists a partition's input and output tensors. The partition's own reads are subtracted from the
// counts meanwhile, so any reads that remain come from outside it.
static void list_tensors(const tflite_delegation *self, TfLiteDelegateParams *params) {
    tflite_tensor_use *uses = self->host->uses;
    const size_t partition = ++self->host->partition_count;
    const TfLiteIntArray *nodes = params->nodes_to_replace;
    for (int i = 0; i < nodes->size; i++)
        count_reads(self->host, (uint32_t)nodes->data[i], -1);
    for (int i = 0; i < nodes->size; i++) {
        const midge_file_node node =
            midge_file_node_at(&self->context.file, (uint32_t)nodes->data[i]);
        for (uint32_t k = 0; k < node.inputs.count + node.outputs.count; k++) {
            const bool is_input = k < node.inputs.count;
            const int index = is_input ? midge_vector_int32(node.inputs, k)
                                       : midge_vector_int32(node.outputs, k - node.inputs.count);
            if (index < 0 || uses[index].listed_by == partition)
                continue;
            uses[index].listed_by = partition;
            TfLiteIntArray *list = is_input ? params->input_tensors : params->output_tensors;
            if (is_input || uses[index].reads || uses[index].is_wanted)
                list->data[list->size++] = index;
        }
    }
    for (int i = 0; i < nodes->size; i++)
        count_reads(self->host, (uint32_t)nodes->data[i], 1);
}

static bool add_partition(tflite_delegation *self, const int *nodes, int count) {
    size_t inputs = 0, outputs = 0;
    for (int i = 0; i < count; i++) {
        const midge_file_node node = midge_file_node_at(&self->context.file, (uint32_t)nodes[i]);
        inputs += node.inputs.count;
        outputs += node.outputs.count;
    }
    TfLiteDelegateParams *params =
        midge_list_grow(&self->previews, &self->context.memory, MIDGE_LASTING, sizeof *params);
    if (!params)
        return false;
    *params = (TfLiteDelegateParams){NULL, make_array(self, (size_t)count),
                                     make_array(self, inputs), make_array(self, outputs)};
    if (!params->nodes_to_replace || !params->input_tensors || !params->output_tensors)
        return false;
    params->nodes_to_replace->size = count;
    memcpy(params->nodes_to_replace->data, nodes, (size_t)count * sizeof *nodes);
    list_tensors(self, params);
    return true;
}

static TfLiteStatus preview(TfLiteContext *context, const TfLiteIntArray *nodes,
                            TfLiteDelegateParams **partitions, int *count) {
    tflite_delegation *self = own(context);
    bool *is_wanted = calloc((size_t)self->context.node_count + 1, sizeof *is_wanted);
    bool is_done = is_wanted != NULL;
    for (int i = 0; is_done && i < nodes->size; i++)
        is_wanted[position_of(self, nodes->data[i])] = true;
    if (is_done)
        is_wanted[self->context.node_count] = false;
    self->previews = (midge_list){NULL, 0, 0};
    is_done = is_done && order_plan(self, is_wanted);
    const int *plan = self->ordered_plan->data;
    for (int first = 0, end = 0; is_done && first < self->plan->size;
         first = MIDGE_MAX(end, first + 1)) {
        for (end = first; end < self->plan->size && is_wanted[position_of(self, plan[end])];)
            end++;
        is_done = end == first || add_partition(self, plan + first, end - first);
    }
    free(is_wanted);
    *partitions = self->previews.items;
    *count = (int)self->previews.count;
    TF_LITE_ENSURE_MSG(context, is_done, TFLITE_NO_MEMORY);
    return kTfLiteOk;
}

// Kernels -----------------------------------------------------------------------------------------

static void put_in_plan(TfLiteIntArray *plan, const TfLiteIntArray *replaced, int kernel) {
    int first = 0;
    while (plan->data[first] != replaced->data[0])
        first++;
    plan->data[first] = kernel;
    plan->size -= replaced->size - 1;
    memmove(plan->data + first + 1, plan->data + first + replaced->size,
            (size_t)(plan->size - first - 1) * sizeof(int));
}

// Returns what a kernel's `init` gets, from malloc.
static void *copy_params(const TfLiteDelegateParams *params, bool is_opaque) {
    const TfLiteOpaqueDelegateParams opaque = {params->delegate, params->delegate->data_,
                                               params->nodes_to_replace, params->input_tensors,
                                               params->output_tensors};
    const size_t size = is_opaque ? sizeof opaque : sizeof *params;
    void *copy = malloc(size);
    return copy ? memcpy(copy, is_opaque ? (const void *)&opaque : params, size) : NULL;
}

static TfLiteStatus add_kernel(tflite_delegation *self, const TfLiteRegistration *registration,
                               const TfLiteDelegateParams *params) {
    TfLiteContext *context = &self->context.base;
    int index;
    tflite_node *kernel = tflite_context_add_node(&self->context, &index);
    TF_LITE_ENSURE_MSG(context, kernel, TFLITE_NO_MEMORY);
    const TfLiteOperator *op = tflite_operator_in(registration);
    kernel->registration.builtin_code = TFL_OP_DELEGATE;
    kernel->registration.custom_name = op ? op->name : registration->custom_name;
    kernel->registration.version = op ? op->version : registration->version;
    const tflite_kernel functions = tflite_kernel_of(registration);
    tflite_set_kernel(kernel, &functions);
    kernel->replaced = params->nodes_to_replace;
    TfLiteNode *node = &kernel->node;
    node->inputs = TfLiteIntArrayCopy(params->input_tensors);
    node->outputs = TfLiteIntArrayCopy(params->output_tensors);
    node->intermediates = TfLiteIntArrayCreate(0);
    node->builtin_data = copy_params(params, op && params->delegate->opaque_delegate_builder);
    node->delegate = params->delegate;
    TF_LITE_ENSURE_MSG(context,
                       node->inputs && node->outputs && node->intermediates && node->builtin_data,
                       TFLITE_NO_MEMORY);
    const char *reason =
        self->is_trial ? NULL : tflite_start_node(&self->context, kernel, node->builtin_data, 0);
    if (reason) {
        if (reason != self->context.message)
            TF_LITE_KERNEL_LOG(context, "%s", reason);
        return kTfLiteError;
    }
    put_in_plan(self->plan, params->nodes_to_replace, index);
    return kTfLiteOk;
}

static TfLiteStatus replace(TfLiteContext *context, TfLiteRegistration registration,
                            const TfLiteIntArray *nodes, TfLiteDelegate *delegate) {
    TfLiteDelegateParams *partitions;
    int count;
    TF_LITE_ENSURE_STATUS(preview(context, nodes, &partitions, &count));
    const TfLiteIntArray *ordered = own(context)->ordered_plan;
    memcpy(own(context)->plan, ordered, TfLiteIntArrayGetSizeInBytes(ordered->size));
    for (int i = 0; i < count; i++) {
        partitions[i].delegate = delegate;
        TF_LITE_ENSURE_STATUS(add_kernel(own(context), &registration, &partitions[i]));
    }
    return kTfLiteOk;
}

const char *tflite_delegate(tflite_delegation *delegation, TfLiteDelegate *delegate) {
    if (!delegate->Prepare)
        return "it has no Prepare function, or it contains TensorFlow Lite's own copy of the "
               "opaque API, which cannot work with Midge";
    return tflite_reason(&delegation->context,
                         delegate->Prepare(&delegation->context.base, delegate),
                         "its Prepare function has failed");
}

// Making and freeing ------------------------------------------------------------------------------

bool tflite_host_open(tflite_host *host, const midge_subgraph *file,
                      const midge_settings *settings) {
    *host = (tflite_host){.settings = settings,
                          .first = host,
                          .uses = calloc((size_t)file->tensors.count + 1, sizeof *host->uses)};
    if (!host->uses || !tflite_context_open(&host->whole, file, settings->threads))
        return false;
    for (uint32_t i = 0; i < file->nodes.count; i++)
        count_reads(host, i, 1);
    for (uint32_t i = 0; i < file->outputs.count; i++)
        host->uses[midge_vector_int32(file->outputs, i)].is_wanted = true;
    return true;
}

void tflite_host_close(tflite_host *host) {
    tflite_free_views(host);
    tflite_context_close(&host->whole);
    free(host->uses);
}

static bool start(tflite_delegation *self) {
    TfLiteContext *context = &self->context.base;
    context->GetExecutionPlan = get_plan;
    context->PreviewDelegatePartitioning = preview;
    context->ReplaceNodeSubsetsWithDelegateKernels = replace;
    context->AcquireSubgraphContext = tflite_acquire_subgraph;
    self->plan = make_array(self, self->context.node_count);
    self->plan_copy = make_array(self, self->context.node_count);
    self->ordered_plan = make_array(self, self->context.node_count);
    return self->plan && self->plan_copy && self->ordered_plan;
}

tflite_delegation *tflite_delegation_create(tflite_host *host, const uint32_t *nodes,
                                            uint32_t node_count, bool is_trial) {
    tflite_delegation *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (tflite_delegation){.host = host, .is_trial = is_trial};
    if (tflite_context_open_part(&self->context, &host->whole, nodes, node_count) && start(self))
        return self;
    tflite_delegation_free(self);
    return NULL;
}

// Returns whether the delegate gets to see a node. DENSIFY is hidden, because Midge expands sparse
// constants itself. So is an operator whose options builtin_data.c cannot convert.
static bool is_offered(const midge_subgraph *file, uint32_t index) {
    const midge_file_node node = midge_file_node_at(file, index);
    const int32_t code = midge_file_opcode(file->file, node.opcode_index).builtin;
    return code != TFL_OP_DENSIFY && tflite_knows_options(code);
}

tflite_delegation *tflite_trial_create(tflite_host *host) {
    const midge_subgraph *file = &host->whole.file;
    uint32_t *nodes = calloc((size_t)file->nodes.count + 1, sizeof *nodes);
    for (uint32_t i = 0; nodes && i < file->nodes.count; i++)
        nodes[i] = i;
    tflite_delegation *trial =
        nodes ? tflite_delegation_create(host, nodes, file->nodes.count, true) : NULL;
    free(nodes);
    for (uint32_t i = 0; trial && i < file->nodes.count; i++) {
        if (is_offered(file, i))
            trial->plan->data[trial->plan->size++] = (int)i;
    }
    return trial;
}

void tflite_delegation_free(tflite_delegation *delegation) {
    if (delegation)
        tflite_context_close(&delegation->context);
    free(delegation);
}
