#include "host/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/shape.h"
#include "host/builtin_data.h"
#include "os/os.h"

static tflite_context *own(const TfLiteContext *context) {
    return (tflite_context *)context;
}

MIDGE_PRINTF(2, 3) static void report_error(TfLiteContext *context, const char *format, ...) {
    char *message = own(context)->message;
    const size_t room = sizeof own(context)->message, used = strlen(message);
    const size_t start = MIDGE_MIN(
        used + (size_t)snprintf(message + used, room - used, "%s", used ? "; " : ""), room - 1);
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): misjudged in a file that is built twice.
    vsnprintf(message + start, room - start, format, arguments);
    va_end(arguments);
}

const char *tflite_reason(const tflite_context *context, TfLiteStatus status,
                          const char *otherwise) {
    return status == kTfLiteOk ? NULL : *context->message ? context->message : otherwise;
}

// Tensors -----------------------------------------------------------------------------------------

// Operators count on adding this many without the others moving.
enum { SPARE_TENSORS = 16 };

static bool make_room(tflite_context *self, size_t added) {
    const size_t count = self->base.tensors_size;
    if (count + added <= self->tensor_room)
        return true;
    const size_t room = count + added + SPARE_TENSORS;
    TfLiteTensor *tensors = calloc(room, sizeof *tensors);
    if (!tensors)
        return false;
    if (count)
        memcpy(tensors, self->base.tensors, count * sizeof *tensors);
    free(self->base.tensors);
    self->base.tensors = tensors;
    self->tensor_room = room;
    return true;
}

static TfLiteStatus add_tensors(TfLiteContext *context, int count, int *first) {
    if (count < 0 || !make_room(own(context), (size_t)count))
        return kTfLiteError;
    if (first)
        *first = (int)context->tensors_size;
    while (count--)
        context->tensors[context->tensors_size++].buffer_handle = kTfLiteNullBufferHandle;
    return kTfLiteOk;
}

static TfLiteStatus resize_tensor(TfLiteContext *context, TfLiteTensor *tensor,
                                  TfLiteIntArray *dims) {
    const midge_shape shape = tflite_shape_of(dims);
    const midge_type type = tflite_type_in_midge(tensor->type);
    midge_error error;
    const bool is_valid = midge_shape_check(&shape, type, &error) == MIDGE_OK;
    if (!is_valid || tensor->allocation_type == kTfLiteMmapRo) {
        report_error(context, "a tensor %s",
                     is_valid ? "is constant, so it cannot be resized" : error.message);
        if (dims != tensor->dims)
            free(dims);
        return kTfLiteError;
    }
    if (dims != tensor->dims)
        free(tensor->dims);
    tensor->dims = dims;
    if (!midge_type_bits(type))
        return kTfLiteOk;
    const size_t bytes = midge_shape_bytes(&shape, type);
    TF_LITE_ENSURE_STATUS(TfLiteTensorResizeMaybeCopy(bytes, tensor, false));
    const bool is_lent =
        tensor->allocation_type != kTfLiteDynamic && tensor->allocation_type != kTfLitePersistentRo;
    if (is_lent && bytes != tensor->bytes)
        tensor->data.data = NULL;
    tensor->bytes = bytes;
    return kTfLiteOk;
}

static TfLiteStatus resize_explicit(TfLiteContext *context, TfLiteTensor *tensor, int rank,
                                    const int *dims) {
    TfLiteIntArray *array = tflite_array_of((midge_vector){(const uint8_t *)dims, (uint32_t)rank});
    return array ? resize_tensor(context, tensor, array) : kTfLiteError;
}

static TfLiteTensor *get_tensor(const TfLiteContext *context, int index) {
    return (size_t)index < context->tensors_size ? &context->tensors[index] : NULL;
}

// The block is kept in `allocation`, which only the host may look at.
bool tflite_allocate(TfLiteTensor *tensor) {
    enum { SLACK = 128 }; // Kernels that were written for TensorFlow Lite may read past the end.
    if (tensor->data.data || tensor->allocation_type == kTfLiteDynamic ||
        tensor->allocation_type == kTfLitePersistentRo)
        return true;
    if (tensor->allocation)
        midge_os_release((void *)tensor->allocation);
    void *block = midge_os_allocate(tensor->bytes + SLACK);
    tensor->allocation = tensor->data.data = block ? memset(block, 0, tensor->bytes + SLACK) : NULL;
    return block != NULL;
}

// Nodes -------------------------------------------------------------------------------------------

static uint32_t node_room(const tflite_context *self) {
    return 2 * self->file.nodes.count;
}

static tflite_node *make_node(tflite_context *self, uint32_t index) {
    tflite_node *made = self->nodes[index] = calloc(1, sizeof *made);
    if (made)
        made->node.temporaries = TfLiteIntArrayCreate(0);
    return made && made->node.temporaries ? made : NULL;
}

static void free_node(tflite_context *self, uint32_t index) {
    tflite_node *node = self->nodes[index];
    if (!node)
        return;
    if (node->is_started && node->registration.free)
        node->registration.free(&self->base, node->node.user_data);
    free(node->node.inputs);
    free(node->node.outputs);
    free(node->node.intermediates);
    free(node->node.temporaries);
    free(node->node.builtin_data);
    free(node);
    self->nodes[index] = NULL;
}

static bool describe_node(tflite_context *self, uint32_t index, tflite_node *made) {
    const midge_file_node found = midge_file_node_at(&self->file, index);
    const midge_opcode opcode = midge_file_opcode(self->file.file, found.opcode_index);
    const midge_vector options = midge_file_custom_options(self->file.file, &found);
    made->registration.builtin_code = opcode.builtin;
    made->registration.custom_name = opcode.builtin == TFL_OP_CUSTOM ? opcode.custom_name : NULL;
    made->registration.version = midge_file_opcode_version(self->file.file, found.opcode_index);
    TfLiteNode *node = &made->node;
    node->inputs = tflite_array_of(found.inputs);
    node->outputs = tflite_array_of(found.outputs);
    node->intermediates =
        tflite_array_of(midge_table_vector(found.table, TFL_OPERATOR_INTERMEDIATES));
    node->custom_initial_data = options.items;
    node->custom_initial_data_size = (int)options.count;
    return node->inputs && node->outputs && node->intermediates &&
           tflite_read_options(opcode.builtin, &found, &node->builtin_data);
}

tflite_node *tflite_context_node(tflite_context *context, uint32_t index) {
    if (index < context->file.nodes.count && !context->nodes[index] &&
        !(make_node(context, index) && describe_node(context, index, context->nodes[index])))
        free_node(context, index);
    return index < node_room(context) ? context->nodes[index] : NULL;
}

tflite_node *tflite_context_add_node(tflite_context *context, int *index) {
    uint32_t next = context->file.nodes.count;
    while (next < node_room(context) && context->nodes[next])
        next++;
    *index = (int)next;
    return next < node_room(context) ? make_node(context, next) : NULL;
}

static TfLiteStatus get_node(TfLiteContext *context, int index, TfLiteNode **node,
                             TfLiteRegistration **registration) {
    tflite_node *found = tflite_context_node(own(context), (uint32_t)index);
    TF_LITE_ENSURE_MSG(context, found, "node %d does not exist, or has options that do not fit",
                       index);
    *node = &found->node;
    *registration = &found->registration;
    return kTfLiteOk;
}

const char *tflite_start_node(tflite_context *context, tflite_node *node, const void *buffer,
                              size_t length) {
    *context->message = '\0';
    if (!make_room(context, SPARE_TENSORS))
        return TFLITE_NO_MEMORY;
    node->node.user_data =
        node->registration.init ? node->registration.init(&context->base, buffer, length) : NULL;
    node->is_started = node->node.user_data != TfLiteKernelInitFailed();
    return tflite_reason(context, node->is_started ? kTfLiteOk : kTfLiteError,
                         "its init function has failed");
}

const char *tflite_prepare_node(tflite_context *context, tflite_node *node) {
    *context->message = '\0';
    if (!make_room(context, SPARE_TENSORS))
        return TFLITE_NO_MEMORY;
    const TfLiteStatus status = node->registration.prepare
                                    ? node->registration.prepare(&context->base, &node->node)
                                    : kTfLiteOk;
    const TfLiteIntArray *temporaries = node->node.temporaries;
    for (int i = 0; status == kTfLiteOk && temporaries && i < temporaries->size; i++) {
        TfLiteTensor *tensor = get_tensor(&context->base, temporaries->data[i]);
        if (tensor && !tflite_allocate(tensor))
            return TFLITE_NO_MEMORY;
    }
    return tflite_reason(context, status, "its prepare function has failed");
}

const char *tflite_invoke_node(tflite_context *context, tflite_node *node) {
    *context->message = '\0';
    const TfLiteStatus status = node->registration.invoke
                                    ? node->registration.invoke(&context->base, &node->node)
                                    : kTfLiteError;
    return tflite_reason(context, status, "its invoke function has failed");
}

// The rest ----------------------------------------------------------------------------------------

static TfLiteExternalContext *get_external(TfLiteContext *context, TfLiteExternalContextType type) {
    return (uint32_t)type < kTfLiteMaxExternalContexts ? own(context)->externals[type] : NULL;
}

static void set_external(TfLiteContext *context, TfLiteExternalContextType type,
                         TfLiteExternalContext *external) {
    if ((uint32_t)type < kTfLiteMaxExternalContexts)
        own(context)->externals[type] = external;
}

static void *allocate_persistent(TfLiteContext *context, size_t bytes) {
    return midge_allocate(&own(context)->memory, MIDGE_LASTING, bytes, 1);
}

static TfLiteStatus get_metadata(const TfLiteContext *context, const char *name, const char **bytes,
                                 size_t *size) {
    const midge_vector found = midge_file_metadata(own(context)->file.file, name);
    *bytes = (const char *)found.items;
    *size = found.count;
    return found.items ? kTfLiteOk : kTfLiteError;
}

static TfLiteStatus acquire_subgraph(TfLiteContext *context, int subgraph,
                                     TfLiteContext **acquired) {
    *acquired = NULL;
    report_error(context, "Midge lends no other subgraph, such as %d", subgraph);
    return kTfLiteError;
}

static TfLiteStatus release_subgraph(TfLiteContext *context, int subgraph) {
    return acquire_subgraph(context, subgraph, &(TfLiteContext *){NULL});
}

bool tflite_context_open(tflite_context *context, const midge_subgraph *file, uint32_t threads) {
    *context = (tflite_context){
        .base =
            {
                .ResizeTensor = resize_tensor,
                .ReportError = report_error,
                .AddTensors = add_tensors,
                .GetNodeAndRegistration = get_node,
                .recommended_num_threads = (int)threads,
                .GetExternalContext = get_external,
                .SetExternalContext = set_external,
                .AllocatePersistentBuffer = allocate_persistent,
                .ResizeTensorExplicit = resize_explicit,
                .GetTensor = get_tensor,
                .GetModelMetadata = get_metadata,
                .AcquireSubgraphContext = acquire_subgraph,
                .ReleaseSubgraphContext = release_subgraph,
#ifdef _WIN32
                .TfLiteIntArrayCreate = TfLiteIntArrayCreate,
                .TfLiteIntArrayFree = TfLiteIntArrayFree,
#endif
            },
        .file = *file,
        .memory = midge_memory_on_heap(&midge_os_heap),
    };
    context->nodes = calloc((size_t)node_room(context) + 1, sizeof(tflite_node *));
    if (!context->nodes || !make_room(context, (size_t)file->tensors.count + SPARE_TENSORS))
        return false;
    context->base.tensors_size = file->tensors.count;
    return true;
}

void tflite_context_close(tflite_context *context) {
    for (uint32_t i = 0; context->nodes && i < node_room(context); i++)
        free_node(context, i);
    for (size_t i = 0; i < context->base.tensors_size; i++) {
        TfLiteTensor *tensor = &context->base.tensors[i];
        if (tensor->delegate && tensor->delegate->FreeBufferHandle &&
            tensor->buffer_handle != kTfLiteNullBufferHandle)
            tensor->delegate->FreeBufferHandle(&context->base, tensor->delegate,
                                               &tensor->buffer_handle);
        if (tensor->allocation)
            midge_os_release((void *)tensor->allocation);
        if (tensor->dims)
            TfLiteTensorFree(tensor);
    }
    free(context->nodes);
    free(context->base.tensors);
    midge_memory_rewind(&context->memory, MIDGE_LASTING, 0);
}
