// A TfLiteOpaqueContext is a tflite_context.

#include <stdio.h>

#include "host/nodes.h"
#include "tensorflow/lite/c/c_api_opaque.h"

static tflite_context *self_of(const TfLiteOpaqueContext *context) {
    return (tflite_context *)context;
}

static TfLiteContext *base_of(const TfLiteOpaqueContext *context) {
    return (TfLiteContext *)context;
}

MIDGE_PRINTF(2, 0)
void TfLiteOpaqueContextReportErrorVa(TfLiteOpaqueContext *context, const char *format,
                                      va_list arguments) {
    if (!context || !format)
        return;
    char message[sizeof self_of(context)->message];
    vsnprintf(message, sizeof message, format, arguments);
    TF_LITE_KERNEL_LOG(base_of(context), "%s", message);
}

MIDGE_PRINTF(2, 3)
void TfLiteOpaqueContextReportError(TfLiteOpaqueContext *context, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    TfLiteOpaqueContextReportErrorVa(context, format, arguments);
    va_end(arguments);
}

// The subgraph ------------------------------------------------------------------------------------

const char *TfLiteOpaqueContextGetName(const TfLiteOpaqueContext *context) {
    if (!context)
        return NULL;
    const midge_subgraph *file = &self_of(context)->file;
    const midge_vector subgraphs = midge_file_vector(file->file, TFL_MODEL_SUBGRAPHS);
    return midge_table_string(midge_vector_table(subgraphs, file->index), TFL_SUB_GRAPH_NAME);
}

size_t TfLiteOpaqueContextGetNumNodes(const TfLiteOpaqueContext *context) {
    return context ? self_of(context)->file.nodes.count + self_of(context)->added_node_count : 0;
}

size_t TfLiteOpaqueContextGetNumTensors(const TfLiteOpaqueContext *context) {
    return context ? base_of(context)->tensors_size : 0;
}

TfLiteStatus TfLiteOpaqueContextGetInputs(const TfLiteOpaqueContext *context, const int **indices,
                                          int *count) {
    return tflite_give_items(context ? self_of(context)->whole->inputs : NULL, indices, count);
}

TfLiteStatus TfLiteOpaqueContextGetOutputs(const TfLiteOpaqueContext *context, const int **indices,
                                           int *count) {
    return tflite_give_items(context ? self_of(context)->whole->outputs : NULL, indices, count);
}

TfLiteStatus TfLiteOpaqueContextGetVariables(const TfLiteOpaqueContext *context,
                                             const int **indices, int *count) {
    return tflite_give_items(context ? self_of(context)->whole->variables : NULL, indices, count);
}

TfLiteStatus TfLiteOpaqueContextGetExecutionPlan(TfLiteOpaqueContext *context,
                                                 TfLiteIntArray **plan) {
    return context && plan ? base_of(context)->GetExecutionPlan(base_of(context), plan)
                           : kTfLiteError;
}

TfLiteStatus TfLiteOpaqueContextGetNodeAndRegistration(TfLiteOpaqueContext *context, int index,
                                                       TfLiteOpaqueNode **node,
                                                       TfLiteOperator **op) {
    if (!context || !node || !op)
        return kTfLiteError;
    TfLiteNode *found;
    TfLiteRegistration *registration;
    TF_LITE_ENSURE_STATUS(
        base_of(context)->GetNodeAndRegistration(base_of(context), index, &found, &registration));
    *node = (TfLiteOpaqueNode *)found;
    *op = &((tflite_node *)found)->kernel.opaque;
    return kTfLiteOk;
}

// Tensors -----------------------------------------------------------------------------------------

TfLiteOpaqueTensor *TfLiteOpaqueContextGetOpaqueTensor(const TfLiteOpaqueContext *context,
                                                       int index) {
    return context ? (TfLiteOpaqueTensor *)base_of(context)->GetTensor(base_of(context), index)
                   : NULL;
}

TfLiteStatus TfLiteOpaqueContextResizeTensor(TfLiteOpaqueContext *context,
                                             TfLiteOpaqueTensor *tensor, TfLiteIntArray *dims) {
    if (context && tensor && dims)
        return base_of(context)->ResizeTensor(base_of(context), (TfLiteTensor *)tensor, dims);
    TfLiteOpaqueContextReportError(context, "a tensor to resize, or its new shape, is NULL");
    TfLiteIntArrayFree(dims);
    return kTfLiteError;
}

TfLiteStatus TfLiteOpaqueContextGetSizeOfType(TfLiteOpaqueContext *context, TfLiteType type,
                                              size_t *bytes) {
    const size_t bits = type == kTfLiteResource ? 0 : midge_type_bits(tflite_type_in_midge(type));
    if (!bits)
        TfLiteOpaqueContextReportError(context, "the type %s has no fixed size",
                                       TfLiteTypeGetName(type));
    if (!bits || !bytes)
        return kTfLiteError;
    *bytes = (bits + 7) / 8;
    return kTfLiteOk;
}

// The rest of the model ---------------------------------------------------------------------------

TfLiteStatus TfLiteOpaqueContextAcquireSubgraphContext(TfLiteOpaqueContext *context, int subgraph,
                                                       TfLiteOpaqueContext **acquired) {
    if (!context || !acquired)
        return kTfLiteError;
    TfLiteContext *found = NULL;
    const TfLiteStatus status =
        base_of(context)->AcquireSubgraphContext(base_of(context), subgraph, &found);
    *acquired = (TfLiteOpaqueContext *)found;
    return status;
}

TfLiteStatus TfLiteOpaqueContextReleaseSubgraphContext(TfLiteOpaqueContext *context, int subgraph) {
    return context ? base_of(context)->ReleaseSubgraphContext(base_of(context), subgraph)
                   : kTfLiteError;
}

TfLiteStatus TfLiteOpaqueContextMarkSubgraphAsDelegationSkippable(TfLiteOpaqueContext *context,
                                                                  int subgraph) {
    if (!context)
        return kTfLiteError;
    TF_LITE_ENSURE_MSG(base_of(context), subgraph != 0, "the first subgraph cannot be skipped");
    return tflite_check_subgraph(base_of(context), subgraph);
}

TfLiteStatus TfLiteOpaqueContextGetMetadata(TfLiteOpaqueContext *context, const char *name,
                                            const char **bytes, size_t *size) {
    return context && name && bytes && size
               ? base_of(context)->GetModelMetadata(base_of(context), name, bytes, size)
               : kTfLiteError;
}

TfLiteStatus TfLiteOpaqueContextGetExternalContext(TfLiteOpaqueContext *context, void **external,
                                                   TfLiteExternalContextType type) {
    if (!context || !external)
        return kTfLiteError;
    *external = base_of(context)->GetExternalContext(base_of(context), type);
    return kTfLiteOk;
}

// NOLINTBEGIN(readability-non-const-parameter): TensorFlow Lite's function writes to them.
TfLiteStatus TfLiteOpaqueContextGetNodeInitDataMmapInfo(const TfLiteOpaqueContext *context,
                                                        const TfLiteOpaqueNode *node,
                                                        int *descriptor, int64_t *offset,
                                                        int64_t *size) {
    (void)context, (void)node, (void)descriptor, (void)offset, (void)size;
    return kTfLiteError;
}
// NOLINTEND(readability-non-const-parameter)
