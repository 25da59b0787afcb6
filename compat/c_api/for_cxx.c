#include "tensorflow/lite/core/c/c_api_for_cxx.h"

#include "base/limits.h"
#include "c_api/allocations.h"
#include "midge/describe.h"
#include "runtime/core/settings.h"
#include "runtime/heap/model.h"
#include "runtime/heap/threads.h"

static tflite_runner *runner_at(const TfLiteInterpreter *interpreter, int subgraph) {
    return (size_t)subgraph < TfLiteCxxSubgraphCount(interpreter) ? interpreter->runners[subgraph]
                                                                  : NULL;
}

// Models ------------------------------------------------------------------------------------------

const void *TfLiteCxxModelBytes(const TfLiteModel *model, size_t *size) {
    *size = ((const midge_model *)model)->size;
    return ((const midge_model *)model)->file.bytes;
}

const char *TfLiteCxxModelMetadata(const TfLiteModel *model, size_t position, const char **bytes,
                                   size_t *size) {
    const midge_file file = ((const midge_model *)model)->file;
    const midge_vector entries = midge_file_vector(file, TFL_MODEL_METADATA);
    if (position >= entries.count)
        return NULL;
    const char *name =
        midge_table_string(midge_vector_table(entries, (uint32_t)position), TFL_METADATA_NAME);
    const midge_vector contents = midge_file_metadata(file, name);
    *bytes = contents.items ? (const char *)contents.items : "";
    *size = contents.count;
    return name;
}

// The graph ---------------------------------------------------------------------------------------

size_t TfLiteCxxSubgraphCount(const TfLiteInterpreter *interpreter) {
    return interpreter ? interpreter->subgraph_count : 0;
}

size_t TfLiteCxxTensorCount(const TfLiteInterpreter *interpreter) {
    return interpreter ? interpreter->runners[0]->context.file.tensors.count : 0;
}

size_t TfLiteCxxNodeCount(const TfLiteInterpreter *interpreter) {
    return interpreter ? interpreter->runners[0]->context.file.nodes.count : 0;
}

typedef struct {
    tflite_context all_nodes; // First, so that its address is the struct's.
    tflite_context whole;
} node_list;

TfLiteContext *TfLiteCxxNodesCreate(const TfLiteInterpreter *interpreter) {
    const uint32_t count = (uint32_t)TfLiteCxxNodeCount(interpreter);
    node_list *self = calloc(1, sizeof *self);
    uint32_t *numbers = calloc((size_t)count + 1, sizeof *numbers);
    for (uint32_t i = 0; numbers && i < count; i++)
        numbers[i] = i;
    const bool is_open =
        interpreter && self && numbers &&
        tflite_context_open(&self->whole, &interpreter->runners[0]->context.file, 1) &&
        tflite_context_open_part(&self->all_nodes, &self->whole, numbers, count);
    free(numbers);
    if (is_open)
        return &self->all_nodes.base;
    TfLiteCxxNodesDelete((TfLiteContext *)self);
    return NULL;
}

void TfLiteCxxNodesDelete(TfLiteContext *nodes) {
    node_list *self = (node_list *)nodes;
    if (self) {
        tflite_context_close(&self->all_nodes);
        tflite_context_close(&self->whole);
    }
    free(self);
}

int TfLiteCxxSignatureSubgraph(const TfLiteInterpreter *interpreter, const char *key) {
    return interpreter && key ? midge_signature_subgraph(interpreter->model, key) : -1;
}

const char *TfLiteCxxSignaturePort(const TfLiteInterpreter *interpreter, const char *key,
                                   size_t port, int *index) {
    int32_t number;
    if (!interpreter ||
        midge_find_signature(interpreter->model->file, key, &number, NULL) != MIDGE_OK)
        return NULL;
    const midge_entry entry = midge_file_entry(interpreter->model->file, number);
    if (port >= (size_t)entry.inputs.count + entry.outputs.count)
        return NULL;
    *index = midge_entry_port(&entry, port).tensor;
    return midge_entry_tensor(&entry, port).name;
}

// Tensors -----------------------------------------------------------------------------------------

TfLiteTensor *TfLiteCxxTensor(const TfLiteInterpreter *interpreter, int subgraph, int index) {
    return tflite_runner_tensor(runner_at(interpreter, subgraph), index);
}

TfLiteStatus TfLiteCxxResize(TfLiteInterpreter *interpreter, int subgraph, int index,
                             const int *dims, int32_t rank, bool is_strict) {
    tflite_runner *runner = runner_at(interpreter, subgraph);
    TfLiteTensor *tensor = tflite_runner_tensor(runner, index);
    if (tensor && tensor->allocation_type == kTfLiteMmapRo)
        return tflite_report(&interpreter->reporter,
                             "tensor %d is constant, so it cannot be resized", index);
    return is_strict ? tflite_runner_resize_strictly(runner, tensor, dims, rank)
                     : tflite_runner_resize(runner, tensor, dims, rank);
}

TfLiteStatus TfLiteCxxSetCustomAllocation(TfLiteInterpreter *interpreter, int subgraph, int index,
                                          const TfLiteCustomAllocation *allocation, int64_t flags) {
    return tflite_set_allocation(runner_at(interpreter, subgraph), index, allocation, flags);
}

// Settings ----------------------------------------------------------------------------------------

void TfLiteCxxSetThreads(TfLiteInterpreter *interpreter, int32_t threads) {
    const uint32_t count = (uint32_t)midge_clamp(threads, 1, MIDGE_MAX_THREADS);
    if (!interpreter || interpreter->options.threads == count)
        return;
    interpreter->options.threads = count;
    for (uint32_t i = 0; i < interpreter->subgraph_count; i++) {
        tflite_runner *runner = interpreter->runners[i];
        // After midge_change_threads, every invoke would copy the custom allocations.
        if (runner && !(runner->is_allocated && !runner->bound_count &&
                        midge_change_threads(runner->net, count)))
            runner->has_current_options = false;
    }
}

void TfLiteCxxKeepAllTensors(TfLiteInterpreter *interpreter, bool keeps) {
    if (!interpreter || interpreter->options.keep_all_tensors == keeps)
        return;
    interpreter->options.keep_all_tensors = keeps;
    for (uint32_t i = 0; i < interpreter->subgraph_count; i++) {
        if (interpreter->runners[i])
            interpreter->runners[i]->has_current_options = false;
    }
}

void TfLiteCxxSetCancellationFunction(TfLiteInterpreter *interpreter,
                                      bool (*should_stop)(void *user_data), void *user_data) {
    if (interpreter)
        interpreter->poll = (tflite_poll){should_stop, user_data};
}
