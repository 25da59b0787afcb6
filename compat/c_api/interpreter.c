#include "base/limits.h"
#include "c_api/allocations.h"
#include "c_api/operators.h"
#include "c_api/runner.h"
#include "host/adapter.h"
#include "midge/operators.h"
#include "runtime/heap/model.h"
#include "runtime/heap/restart.h"

static tflite_runner *first_of(const TfLiteInterpreter *interpreter) {
    return interpreter ? interpreter->runners[0] : NULL;
}

// Making and freeing ------------------------------------------------------------------------------

static void warn(void *reporter, const char *message) {
    tflite_report(reporter, "%s", message);
}

static TfLiteStatus add_delegate(TfLiteInterpreter *self, TfLiteDelegate *delegate) {
    const int32_t threads = tflite_stand_in_threads(delegate);
    if (threads > 0)
        self->options.threads = (uint32_t)MIDGE_MIN(threads, MIDGE_MAX_THREADS);
    if (threads >= 0)
        return kTfLiteOk;
    size_t count = 0;
    for (; self->plugin_list[count]; count++) {
        // The caller may add the same delegate again, to retry a call that failed.
        if (self->plugins[count].user == delegate)
            return kTfLiteOk;
    }
    if (count == TFLITE_MOST_DELEGATES)
        return tflite_report(&self->reporter, "there are more than %d delegates",
                             TFLITE_MOST_DELEGATES);
    self->plugins[count] = tflite_plugin_for(delegate, "delegate");
    self->plugin_list[count] = &self->plugins[count];
    return kTfLiteOk;
}

// Returns the name of a builtin that the model needs and nobody provides, or NULL. Like TensorFlow
// Lite, this API reports a missing builtin when the interpreter is created, but a missing custom
// operator only when tensors are allocated.
static const char *find_missing_builtin(const TfLiteInterpreter *self, bool has_only_selected) {
    const midge_file file = self->model->file;
    for (uint32_t i = 0; i < midge_file_vector(file, TFL_MODEL_OPERATOR_CODES).count; i++) {
        const midge_opcode opcode = midge_file_opcode(file, i);
        const char *name = midge_opcode_name(opcode);
        bool is_there = name && (!has_only_selected || opcode.builtin == TFL_OP_CUSTOM);
        for (size_t k = 0; name && self->operators[k]; k++)
            is_there = is_there || self->operators[k]->name == name;
        if (!is_there)
            return name ? name : "one that is newer than Midge";
    }
    return NULL;
}

static TfLiteStatus start(TfLiteInterpreter *self, const TfLiteInterpreterOptions *options,
                          bool has_only_selected) {
    static const midge_operator *const no_builtins[] = {&midge_op_custom, &midge_op_plugins};
    const midge_file file = self->model->file;
    self->reporter = options->reporter;
    self->can_cancel = options->can_cancel;
    const char *fault =
        options->fault ? options->fault : tflite_resolve_operators(file, options, &self->operators);
    if (fault)
        return tflite_report(&self->reporter, "%s", fault);
    const char *missing = find_missing_builtin(self, has_only_selected);
    if (missing)
        return tflite_report(&self->reporter, "a builtin operator is missing: %s", missing);

    self->options = (midge_options){
        .size = sizeof self->options,
        .operators = has_only_selected ? no_builtins : NULL,
        .operator_count = MIDGE_COUNT(no_builtins),
        .threads = (uint32_t)midge_clamp(options->threads, 1, MIDGE_MAX_THREADS),
        .custom_operators = *self->operators ? self->operators : NULL,
        .plugins = self->plugin_list,
        .warn = warn,
        .warn_user = &self->reporter,
        .max_memory = options->max_memory,
    };
    for (size_t i = 0; i < options->delegate_count; i++)
        TF_LITE_ENSURE_STATUS(add_delegate(self, options->delegates[i]));

    const uint32_t count = midge_file_vector(file, TFL_MODEL_SUBGRAPHS).count;
    const midge_entry entry = midge_file_entry(file, MIDGE_NO_SIGNATURE);
    self->runners = calloc(count, sizeof(tflite_runner *));
    self->subgraph_count = self->runners ? count : 0;
    return self->runners && tflite_runner_for(self, &entry, NULL)
               ? kTfLiteOk
               : tflite_report(&self->reporter, TFLITE_NO_MEMORY);
}

static TfLiteInterpreter *create(const TfLiteModel *model, const TfLiteInterpreterOptions *options,
                                 bool has_only_selected) {
    TfLiteInterpreter *self = model ? calloc(1, sizeof *self) : NULL;
    if (!self)
        return NULL;
    self->model = (midge_model *)model;
    atomic_fetch_add(&self->model->reference_count, 1);
    if (start(self, options ? options : &(TfLiteInterpreterOptions){0}, has_only_selected) ==
        kTfLiteOk)
        return self;
    TfLiteInterpreterDelete(self);
    return NULL;
}

TfLiteInterpreter *TfLiteInterpreterCreate(const TfLiteModel *model,
                                           const TfLiteInterpreterOptions *options) {
    return create(model, options, false);
}

TfLiteInterpreter *TfLiteInterpreterCreateWithSelectedOps(const TfLiteModel *model,
                                                          const TfLiteInterpreterOptions *options) {
    return create(model, options, true);
}

void TfLiteInterpreterDelete(TfLiteInterpreter *interpreter) {
    if (!interpreter)
        return;
    for (uint32_t i = 0; i < interpreter->subgraph_count; i++)
        tflite_runner_free(interpreter->runners[i]);
    tflite_free_operators(interpreter->operators);
    midge_model_free(interpreter->model);
    free(interpreter->runners);
    free(interpreter);
}

TfLiteStatus TfLiteInterpreterModifyGraphWithDelegate(const TfLiteInterpreter *interpreter,
                                                      TfLiteDelegate *delegate) {
    TF_LITE_ENSURE_STATUS(interpreter && delegate
                              ? add_delegate(first_of(interpreter)->owner, delegate)
                              : kTfLiteDelegateError);
    for (uint32_t i = 0; i < interpreter->subgraph_count; i++) {
        if (interpreter->runners[i])
            interpreter->runners[i]->has_current_options = false;
    }
    for (uint32_t i = 0; i < interpreter->subgraph_count; i++) {
        if (interpreter->runners[i] && interpreter->runners[i]->is_allocated)
            TF_LITE_ENSURE_STATUS(tflite_runner_allocate(interpreter->runners[i]));
    }
    return kTfLiteOk;
}

// Finding tensors ---------------------------------------------------------------------------------

static const TfLiteIntArray no_tensors = {0};

static const TfLiteIntArray *inputs_of(const TfLiteInterpreter *interpreter) {
    return interpreter ? first_of(interpreter)->inputs : &no_tensors;
}

static const TfLiteIntArray *outputs_of(const TfLiteInterpreter *interpreter) {
    return interpreter ? first_of(interpreter)->outputs : &no_tensors;
}

static const TfLiteIntArray *variables_of(const TfLiteInterpreter *interpreter) {
    return interpreter ? first_of(interpreter)->context.variables : &no_tensors;
}

int32_t TfLiteInterpreterGetInputTensorCount(const TfLiteInterpreter *interpreter) {
    return inputs_of(interpreter)->size;
}

const int *TfLiteInterpreterInputTensorIndices(const TfLiteInterpreter *interpreter) {
    return inputs_of(interpreter)->data;
}

int32_t TfLiteInterpreterGetInputTensorIndex(const TfLiteInterpreter *interpreter,
                                             int32_t position) {
    return tflite_item_at(inputs_of(interpreter), position);
}

TfLiteTensor *TfLiteInterpreterGetInputTensor(const TfLiteInterpreter *interpreter,
                                              int32_t position) {
    return TfLiteInterpreterGetTensor(interpreter,
                                      TfLiteInterpreterGetInputTensorIndex(interpreter, position));
}

int32_t TfLiteInterpreterGetOutputTensorCount(const TfLiteInterpreter *interpreter) {
    return outputs_of(interpreter)->size;
}

const int *TfLiteInterpreterOutputTensorIndices(const TfLiteInterpreter *interpreter) {
    return outputs_of(interpreter)->data;
}

int32_t TfLiteInterpreterGetOutputTensorIndex(const TfLiteInterpreter *interpreter,
                                              int32_t position) {
    return tflite_item_at(outputs_of(interpreter), position);
}

const TfLiteTensor *TfLiteInterpreterGetOutputTensor(const TfLiteInterpreter *interpreter,
                                                     int32_t position) {
    return TfLiteInterpreterGetTensor(interpreter,
                                      TfLiteInterpreterGetOutputTensorIndex(interpreter, position));
}

TfLiteTensor *TfLiteInterpreterGetTensor(const TfLiteInterpreter *interpreter, int index) {
    return tflite_runner_tensor(first_of(interpreter), index);
}

TfLiteTensor *TfLiteInterpreterGetVariableTensor(const TfLiteInterpreter *interpreter,
                                                 int32_t position) {
    return TfLiteInterpreterGetTensor(interpreter,
                                      tflite_item_at(variables_of(interpreter), position));
}

int32_t TfLiteInterpreterGetVariableTensorCount(const TfLiteInterpreter *interpreter) {
    return variables_of(interpreter)->size;
}

// Running -----------------------------------------------------------------------------------------

TfLiteStatus TfLiteInterpreterResizeInputTensor(TfLiteInterpreter *interpreter, int32_t position,
                                                const int *dims, int32_t rank) {
    return tflite_runner_resize(first_of(interpreter),
                                TfLiteInterpreterGetInputTensor(interpreter, position), dims, rank);
}

TfLiteStatus TfLiteInterpreterAllocateTensors(TfLiteInterpreter *interpreter) {
    return tflite_runner_allocate(first_of(interpreter));
}

TfLiteStatus TfLiteInterpreterInvoke(TfLiteInterpreter *interpreter) {
    return tflite_runner_invoke(first_of(interpreter));
}

TfLiteStatus TfLiteInterpreterCancel(const TfLiteInterpreter *interpreter) {
    return tflite_runner_cancel(first_of(interpreter));
}

TfLiteStatus TfLiteInterpreterResetVariableTensors(TfLiteInterpreter *interpreter) {
    if (!interpreter)
        return kTfLiteError;
    midge_interpreter *net = tflite_any_net(interpreter);
    if (net)
        midge_reset_variable_tensors(net);
    return kTfLiteOk;
}

// The caller's memory -----------------------------------------------------------------------------

TfLiteStatus TfLiteInterpreterSetCustomAllocationForTensor(TfLiteInterpreter *interpreter,
                                                           int index,
                                                           const TfLiteCustomAllocation *allocation,
                                                           int64_t flags) {
    return tflite_set_allocation(first_of(interpreter), index, allocation, flags);
}

TfLiteStatus TfLiteInterpreterSetBufferHandle(TfLiteInterpreter *interpreter, TfLiteTensor *tensor,
                                              TfLiteBufferHandle handle,
                                              TfLiteOpaqueDelegate *delegate) {
    if (!interpreter)
        return kTfLiteError;
    if (!tensor || !delegate || (tensor->delegate && tensor->delegate != delegate))
        return tflite_report(&interpreter->reporter,
                             "a buffer handle needs a tensor that no other delegate has");
    if (tensor->buffer_handle != kTfLiteNullBufferHandle && delegate->FreeBufferHandle)
        delegate->FreeBufferHandle(&first_of(interpreter)->context.base, delegate,
                                   &tensor->buffer_handle);
    tensor->delegate = delegate;
    tensor->buffer_handle = handle;
    return kTfLiteOk;
}

TfLiteStatus TfLiteInterpreterGetBufferHandle(TfLiteInterpreter *interpreter, int index,
                                              TfLiteBufferHandle *handle,
                                              TfLiteOpaqueDelegate **delegate) {
    const TfLiteTensor *tensor = TfLiteInterpreterGetTensor(interpreter, index);
    if (!tensor || !handle || !delegate)
        return kTfLiteError;
    *handle = tensor->buffer_handle;
    *delegate = tensor->delegate;
    return kTfLiteOk;
}

TfLiteStatus TfLiteInterpreterEnsureTensorDataIsReadable(TfLiteInterpreter *interpreter,
                                                         int index) {
    return TfLiteInterpreterGetTensor(interpreter, index) ? kTfLiteOk : kTfLiteError;
}

void TfLiteSetAllowBufferHandleOutput(const TfLiteInterpreter *interpreter, bool allow) {
    (void)interpreter, (void)allow;
}
