#include "host/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/shape.h"
#include "host/nodes.h"
#include "os/os.h"
#include "steps/control/foreign.h"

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
    if (status == kTfLiteCancelled)
        return midge_reason_cancelled;
    return status == kTfLiteOk ? NULL : *context->message ? context->message : otherwise;
}

// Tensors -----------------------------------------------------------------------------------------

// Operators assume that they can add this many tensors without the tensor array moving.
enum { SPARE_TENSORS = 16 };

// A tensor that is private to a part. `other` holds whichever copy is not in the shared array: the
// whole's while the part is entered, and the part's at other times.
typedef struct {
    size_t index;
    TfLiteTensor other;
} own_tensor;

static bool make_room(tflite_context *self, size_t added) {
    const size_t count = self->base.tensors_size;
    if (count + added <= self->whole->tensor_room)
        return true;
    const size_t room = count + added + SPARE_TENSORS;
    TfLiteTensor *tensors = calloc(room, sizeof *tensors);
    if (!tensors)
        return false;
    if (count)
        memcpy(tensors, self->base.tensors, count * sizeof *tensors);
    free(self->base.tensors);
    self->base.tensors = self->whole->base.tensors = tensors;
    self->whole->tensor_room = room;
    return true;
}

// Makes tensor `index` private to the part: saves the whole's tensor, and puts a blank one there.
static bool take_place(tflite_context *part, size_t index) {
    own_tensor *taken =
        midge_list_grow(&part->own_tensors, &part->memory, MIDGE_LASTING, sizeof *taken);
    if (!taken)
        return false;
    *taken = (own_tensor){index, part->base.tensors[index]};
    part->base.tensors[index] = (TfLiteTensor){.buffer_handle = kTfLiteNullBufferHandle};
    return true;
}

static void swap_tensors(tflite_context *part) {
    own_tensor *owned = part->own_tensors.items;
    part->base.tensors = part->whole->base.tensors;
    for (uint32_t i = 0; i < part->own_tensors.count; i++) {
        const TfLiteTensor present = part->base.tensors[owned[i].index];
        part->base.tensors[owned[i].index] = owned[i].other;
        owned[i].other = present;
    }
}

void tflite_context_enter(tflite_context *part) {
    tflite_context *whole = part->whole;
    if (whole->entered_part == part)
        return;
    if (whole->entered_part)
        swap_tensors(whole->entered_part);
    swap_tensors(part);
    whole->entered_part = part;
}

static TfLiteStatus add_tensors(TfLiteContext *context, int count, int *first) {
    TF_LITE_ENSURE_MSG(context, count >= 0 && make_room(own(context), (size_t)count),
                       "out of memory for %d more tensors", count);
    if (first)
        *first = (int)context->tensors_size;
    for (; count; count--, context->tensors_size++)
        TF_LITE_ENSURE_MSG(context, take_place(own(context), context->tensors_size),
                           TFLITE_NO_MEMORY);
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
    if ((uintptr_t)tensor - (uintptr_t)context->tensors <
        own(context)->file.tensors.count * sizeof *tensor)
        own(context)->has_resized = true;
    if (!midge_type_bits(type))
        return kTfLiteOk;
    const size_t bytes = midge_shape_bytes(&shape, type);
    TF_LITE_ENSURE_MSG(context, TfLiteTensorResizeMaybeCopy(bytes, tensor, false) == kTfLiteOk,
                       TFLITE_NO_MEMORY);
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

// The block's address is kept in `allocation`, a field that only the host may use.
bool tflite_allocate(TfLiteTensor *tensor) {
    enum { SLACK = 128 }; // Kernels that were written for TensorFlow Lite may read past the end.
    if (tensor->data.data || tensor->allocation_type == kTfLiteDynamic ||
        tensor->allocation_type == kTfLitePersistentRo)
        return true;
    midge_os_release((void *)tensor->allocation);
    void *block = midge_os_allocate(tensor->bytes + SLACK);
    tensor->allocation = tensor->data.data = block ? memset(block, 0, tensor->bytes + SLACK) : NULL;
    return block != NULL;
}

// Nodes -------------------------------------------------------------------------------------------

static TfLiteStatus get_node(TfLiteContext *context, int index, TfLiteNode **node,
                             TfLiteRegistration **registration) {
    tflite_node *found = tflite_context_node(own(context), (uint32_t)index);
    TF_LITE_ENSURE_MSG(context, found, "node %d does not exist, or has options that do not fit",
                       index);
    *node = &found->node;
    *registration = &found->registration;
    return kTfLiteOk;
}

// Checks that the node has not changed an output's type or quantization. Other nodes and the caller
// read the output as the file declares it.
static TfLiteStatus check_outputs(tflite_context *context, const TfLiteNode *node) {
    for (int i = 0; i < node->outputs->size; i++) {
        const int index = node->outputs->data[i];
        const TfLiteTensor *output = &context->base.tensors[index];
        const midge_tensor declared = midge_file_tensor(&context->file, index);
        TF_LITE_ENSURE_MSG(&context->base, output->type == tflite_type_of(declared.type),
                           "it has given tensor %d the type %s, but the file declares %s", index,
                           midge_type_name(tflite_type_in_midge(output->type)),
                           midge_type_name(declared.type));
        TF_LITE_ENSURE_MSG(&context->base,
                           output->type == kTfLiteFloat32 ||
                               tflite_has_declared_scales(output, &context->file, index),
                           "it has given tensor %d another scale or zero point than the file's",
                           index);
    }
    return kTfLiteOk;
}

const char *tflite_start_node(tflite_context *context, tflite_node *node, const void *buffer,
                              size_t length) {
    *context->message = '\0';
    if (!make_room(context, SPARE_TENSORS))
        return TFLITE_NO_MEMORY;
    node->node.user_data = tflite_call_init(&node->kernel, &context->base, buffer, length);
    node->is_started = node->node.user_data != TfLiteKernelInitFailed();
    return tflite_reason(context, node->is_started ? kTfLiteOk : kTfLiteError,
                         "its init function has failed");
}

const char *tflite_prepare_node(tflite_context *context, tflite_node *node) {
    *context->message = '\0';
    if (!make_room(context, SPARE_TENSORS))
        return TFLITE_NO_MEMORY;
    TfLiteStatus status = tflite_call_prepare(&node->kernel, &context->base, &node->node);
    status = status == kTfLiteOk ? check_outputs(context, &node->node) : status;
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
    const TfLiteStatus status = tflite_call_invoke(&node->kernel, &context->base, &node->node);
    return tflite_reason(context,
                         status == kTfLiteOk ? check_outputs(context, &node->node) : status,
                         "its invoke function has failed");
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

TfLiteStatus tflite_check_subgraph(TfLiteContext *context, int subgraph) {
    const uint32_t count = midge_file_vector(own(context)->file.file, TFL_MODEL_SUBGRAPHS).count;
    TF_LITE_ENSURE_MSG(context, (uint32_t)subgraph < count, "subgraph %d does not exist", subgraph);
    return kTfLiteOk;
}

// What only a delegate may call. A delegation puts working functions in their place. --------------

static TfLiteStatus refuse(TfLiteContext *context, const char *function) {
    report_error(context, "only a delegate may call %s", function);
    return kTfLiteError;
}

static TfLiteStatus refuse_plan(TfLiteContext *context, TfLiteIntArray **plan) {
    (void)plan;
    return refuse(context, "GetExecutionPlan");
}

static TfLiteStatus refuse_preview(TfLiteContext *context, const TfLiteIntArray *nodes,
                                   TfLiteDelegateParams **partitions, int *count) {
    (void)nodes;
    *partitions = NULL;
    *count = 0;
    return refuse(context, "PreviewDelegatePartitioning");
}

static TfLiteStatus refuse_replace(TfLiteContext *context, TfLiteRegistration registration,
                                   const TfLiteIntArray *nodes, TfLiteDelegate *delegate) {
    (void)registration, (void)nodes, (void)delegate;
    return refuse(context, "ReplaceNodeSubsetsWithDelegateKernels");
}

static TfLiteStatus refuse_subgraph(TfLiteContext *context, int subgraph,
                                    TfLiteContext **acquired) {
    (void)subgraph;
    *acquired = NULL;
    return refuse(context, "AcquireSubgraphContext");
}

// Opening and closing -----------------------------------------------------------------------------

static tflite_context blank_context(const midge_subgraph *file, int threads) {
    return (tflite_context){
        .base =
            {
                .ResizeTensor = resize_tensor,
                .ReportError = report_error,
                .AddTensors = add_tensors,
                .GetNodeAndRegistration = get_node,
                .recommended_num_threads = threads,
                .GetExternalContext = get_external,
                .SetExternalContext = set_external,
                .AllocatePersistentBuffer = allocate_persistent,
                .ResizeTensorExplicit = resize_explicit,
                .GetTensor = get_tensor,
                .GetModelMetadata = get_metadata,
                .GetExecutionPlan = refuse_plan,
                .PreviewDelegatePartitioning = refuse_preview,
                .ReplaceNodeSubsetsWithDelegateKernels = refuse_replace,
                .AcquireSubgraphContext = refuse_subgraph,
                .ReleaseSubgraphContext = tflite_check_subgraph,
#ifdef _WIN32
                .TfLiteIntArrayCreate = TfLiteIntArrayCreate,
                .TfLiteIntArrayFree = TfLiteIntArrayFree,
#endif
            },
        .release = MIDGE_VERSION,
        .file = *file,
        .memory = midge_memory_on_heap(&midge_os_heap),
    };
}

static TfLiteIntArray *list_variables(const TfLiteContext *context) {
    int count = 0;
    for (size_t i = 0; i < context->tensors_size; i++)
        count += context->tensors[i].is_variable;
    TfLiteIntArray *list = TfLiteIntArrayCreate(count);
    for (int index = 0, listed = 0; list && listed < count; index++) {
        if (context->tensors[index].is_variable)
            list->data[listed++] = index;
    }
    return list;
}

bool tflite_context_open(tflite_context *context, const midge_subgraph *file, uint32_t threads) {
    *context = blank_context(file, (int)threads);
    context->whole = context;
    bool is_whole = make_room(context, (size_t)file->tensors.count + SPARE_TENSORS);
    context->base.tensors_size = is_whole ? file->tensors.count : 0;
    for (uint32_t i = 0; is_whole && i < file->tensors.count; i++)
        is_whole = tflite_describe(&context->base.tensors[i], file, (int32_t)i);
    context->inputs = tflite_array_of(file->inputs);
    context->outputs = tflite_array_of(file->outputs);
    context->variables = list_variables(&context->base);
    return is_whole && context->inputs && context->outputs && context->variables;
}

// Makes each listed tensor private to the part. One without dims is blank, so is private already.
static bool take_places(tflite_context *part, midge_vector tensors) {
    for (uint32_t i = 0; i < tensors.count; i++) {
        const int32_t index = midge_vector_int32(tensors, i);
        if (index >= 0 && part->base.tensors[index].dims && !take_place(part, (size_t)index))
            return false;
    }
    return true;
}

bool tflite_context_open_part(tflite_context *part, tflite_context *whole, const uint32_t *nodes,
                              uint32_t node_count) {
    *part = blank_context(&whole->file, whole->base.recommended_num_threads);
    part->base.tensors_size = whole->base.tensors_size;
    part->whole = whole;
    part->node_numbers = midge_allocate(&part->memory, MIDGE_LASTING, node_count, sizeof *nodes);
    part->nodes = calloc((size_t)2 * node_count + 1, sizeof(tflite_node *));
    part->node_count = part->nodes ? node_count : 0;
    tflite_context_enter(part);

    bool is_whole = part->nodes && part->node_numbers;
    for (uint32_t i = 0; is_whole && i < node_count; i++) {
        part->node_numbers[i] = nodes[i];
        const midge_file_node node = midge_file_node_at(&part->file, nodes[i]);
        is_whole = take_places(part, node.inputs) && take_places(part, node.outputs) &&
                   take_places(part, midge_table_vector(node.table, TFL_OPERATOR_INTERMEDIATES));
    }
    const own_tensor *owned = part->own_tensors.items;
    for (uint32_t i = 0; is_whole && i < part->own_tensors.count; i++)
        is_whole = tflite_describe(&part->base.tensors[owned[i].index], &part->file,
                                   (int32_t)owned[i].index);
    return is_whole;
}

static void free_tensor(TfLiteContext *context, size_t index) {
    TfLiteTensor *tensor = &context->tensors[index];
    if (tensor->delegate && tensor->delegate->FreeBufferHandle &&
        tensor->buffer_handle != kTfLiteNullBufferHandle)
        tensor->delegate->FreeBufferHandle(context, tensor->delegate, &tensor->buffer_handle);
    midge_os_release((void *)tensor->allocation);
    TfLiteTensorFree(tensor);
}

static void close_part(tflite_context *part) {
    tflite_context_enter(part);
    tflite_context_free_nodes(part);
    for (uint32_t i = 0; i < part->own_tensors.count; i++)
        free_tensor(&part->base, ((const own_tensor *)part->own_tensors.items)[i].index);
    swap_tensors(part);
    part->whole->entered_part = NULL;
}

static void close_whole(tflite_context *whole) {
    for (size_t i = 0; i < whole->base.tensors_size; i++)
        free_tensor(&whole->base, i);
    free(whole->base.tensors);
    free(whole->inputs);
    free(whole->outputs);
    free(whole->variables);
}

void tflite_context_close(tflite_context *context) {
    if (context->whole == context)
        close_whole(context);
    else if (context->whole)
        close_part(context);
    midge_memory_release(&context->memory);
}
