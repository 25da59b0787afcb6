// Each run of neighbours among the nodes that a delegate asks for becomes one of its kernels.

#include "host/delegation.h"

#include <stdlib.h>
#include <string.h>

static tflite_delegation *own(TfLiteContext *context) {
    return (tflite_delegation *)context;
}

static TfLiteStatus get_plan(TfLiteContext *context, TfLiteIntArray **plan) {
    tflite_delegation *self = own(context);
    *plan = memcpy(self->plan_copy, self->plan, TfLiteIntArrayGetSizeInBytes(self->plan->size));
    return kTfLiteOk;
}

// Partitions --------------------------------------------------------------------------------------

static TfLiteIntArray *make_array(tflite_delegation *self, size_t room) {
    TfLiteIntArray *array =
        midge_allocate(&self->context.memory, MIDGE_LASTING, room + 1, sizeof(int));
    if (array)
        array->size = 0;
    return array;
}

static void list_tensors(const tflite_delegation *self, TfLiteDelegateParams *params) {
    size_t *marks = self->host->marks;
    const size_t mark = ++self->host->partition_count;
    const TfLiteIntArray *nodes = params->nodes_to_replace;
    const uint32_t last = (uint32_t)nodes->data[nodes->size - 1];
    for (int i = 0; i < nodes->size; i++) {
        const midge_file_node node =
            midge_file_node_at(&self->context.file, (uint32_t)nodes->data[i]);
        for (uint32_t k = 0; k < node.inputs.count + node.outputs.count; k++) {
            const bool is_input = k < node.inputs.count;
            const int index = is_input ? midge_vector_int32(node.inputs, k)
                                       : midge_vector_int32(node.outputs, k - node.inputs.count);
            if (index < 0 || marks[index] == mark)
                continue;
            marks[index] = mark;
            TfLiteIntArray *list = is_input ? params->input_tensors : params->output_tensors;
            if (is_input || self->host->last_readers[index] > last)
                list->data[list->size++] = index;
        }
    }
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

// Among the delegation's nodes of the file. Any other comes just after them.
static uint32_t position_of(const tflite_delegation *self, int node) {
    return MIDGE_MIN((uint32_t)node - self->context.first_node, self->context.node_count);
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
    const int *plan = self->plan->data;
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

static TfLiteStatus add_kernel(tflite_delegation *self, const TfLiteRegistration *registration,
                               const TfLiteDelegateParams *params) {
    TfLiteContext *context = &self->context.base;
    int index;
    tflite_node *kernel = tflite_context_add_node(&self->context, &index);
    TF_LITE_ENSURE_MSG(context, kernel, TFLITE_NO_MEMORY);
    // An older delegate's struct is shorter, and what follows it is garbage.
    memcpy(&kernel->registration, registration, sizeof(TfLiteRegistration_V1));
    kernel->registration.builtin_code = TFL_OP_DELEGATE;
    TfLiteNode *node = &kernel->node;
    node->inputs = TfLiteIntArrayCopy(params->input_tensors);
    node->outputs = TfLiteIntArrayCopy(params->output_tensors);
    node->intermediates = TfLiteIntArrayCreate(0);
    node->builtin_data = malloc(sizeof *params);
    node->delegate = params->delegate;
    TF_LITE_ENSURE_MSG(context,
                       node->inputs && node->outputs && node->intermediates && node->builtin_data,
                       TFLITE_NO_MEMORY);
    memcpy(node->builtin_data, params, sizeof *params);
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
    for (int i = 0; i < count; i++) {
        partitions[i].delegate = delegate;
        TF_LITE_ENSURE_STATUS(add_kernel(own(context), &registration, &partitions[i]));
    }
    return kTfLiteOk;
}

const char *tflite_delegate(tflite_delegation *delegation, TfLiteDelegate *delegate) {
    if (!delegate->Prepare)
        return "it needs TensorFlow Lite's opaque API, which Midge lacks";
    return tflite_reason(&delegation->context,
                         delegate->Prepare(&delegation->context.base, delegate),
                         "its Prepare function has failed");
}

// Making and freeing ------------------------------------------------------------------------------

static void set_reader(uint32_t *last_readers, midge_vector tensors, uint32_t reader) {
    for (uint32_t i = 0; i < tensors.count; i++) {
        if (midge_vector_int32(tensors, i) >= 0)
            last_readers[midge_vector_int32(tensors, i)] = reader;
    }
}

bool tflite_host_open(tflite_host *host, const midge_subgraph *file, uint32_t threads) {
    const size_t count = (size_t)file->tensors.count + 1;
    *host = (tflite_host){.last_readers = calloc(count, sizeof *host->last_readers),
                          .marks = calloc(count, sizeof *host->marks)};
    if (!host->last_readers || !host->marks)
        return false;
    for (uint32_t i = 0; i < file->nodes.count; i++)
        set_reader(host->last_readers, midge_file_node_at(file, i).inputs, i);
    set_reader(host->last_readers, file->outputs, UINT32_MAX);
    return tflite_context_open(&host->whole, file, threads);
}

void tflite_host_close(tflite_host *host) {
    tflite_context_close(&host->whole);
    free(host->last_readers);
    free(host->marks);
}

static bool start(tflite_delegation *self) {
    TfLiteContext *context = &self->context.base;
    context->GetExecutionPlan = get_plan;
    context->PreviewDelegatePartitioning = preview;
    context->ReplaceNodeSubsetsWithDelegateKernels = replace;
    self->plan = make_array(self, self->context.node_count);
    self->plan_copy = make_array(self, self->context.node_count);
    return self->plan && self->plan_copy;
}

tflite_delegation *tflite_delegation_create(tflite_host *host, uint32_t first_node,
                                            uint32_t node_count, bool is_trial) {
    tflite_delegation *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (tflite_delegation){.host = host, .is_trial = is_trial};
    if (tflite_context_open_part(&self->context, &host->whole, first_node, node_count) &&
        start(self))
        return self;
    tflite_delegation_free(self);
    return NULL;
}

void tflite_delegation_free(tflite_delegation *delegation) {
    if (delegation)
        tflite_context_close(&delegation->context);
    free(delegation);
}
