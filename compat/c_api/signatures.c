#include <string.h>

#include "c_api/runner.h"
#include "runtime/core/settings.h"
#include "runtime/heap/model.h"

struct TfLiteSignatureRunner {
    tflite_runner *subgraph;
    midge_entry entry;
};

int32_t TfLiteInterpreterGetSignatureCount(const TfLiteInterpreter *interpreter) {
    return interpreter
               ? (int32_t)midge_file_vector(interpreter->model->file, TFL_MODEL_SIGNATURE_DEFS)
                     .count
               : 0;
}

const char *TfLiteInterpreterGetSignatureKey(const TfLiteInterpreter *interpreter,
                                             int32_t position) {
    return interpreter ? midge_model_signature(interpreter->model, (size_t)position) : NULL;
}

// A NULL key selects the first signature, or the first subgraph if there are no signatures.
TfLiteSignatureRunner *TfLiteInterpreterGetSignatureRunner(const TfLiteInterpreter *interpreter,
                                                           const char *key) {
    if (!interpreter)
        return NULL;
    const midge_file file = interpreter->model->file;
    int32_t number;
    midge_error error;
    if (midge_find_signature(file, key ? key : midge_file_signature_key(file, 0), &number,
                             &error) != MIDGE_OK) {
        // An unknown key is not reported, because programs try keys to see which exist.
        if (error.status != MIDGE_ERROR_ARGUMENT)
            tflite_report(&interpreter->reporter, "%s", error.message);
        return NULL;
    }
    const midge_entry entry = midge_file_entry(file, number);
    tflite_runner *subgraph =
        tflite_runner_for(interpreter, &entry, midge_file_signature_key(file, (size_t)number));
    TfLiteSignatureRunner *runner = subgraph ? malloc(sizeof *runner) : NULL;
    if (runner)
        *runner = (TfLiteSignatureRunner){subgraph, entry};
    return runner;
}

void TfLiteSignatureRunnerDelete(TfLiteSignatureRunner *runner) {
    free(runner);
}

// Inputs and outputs ------------------------------------------------------------------------------

typedef struct {
    const TfLiteSignatureRunner *runner;
    size_t first; // The index of the first one in the entry's list of inputs followed by outputs.
    size_t count;
} side;

static side inputs_of(const TfLiteSignatureRunner *runner) {
    return (side){runner, 0, runner ? runner->entry.inputs.count : 0};
}

static side outputs_of(const TfLiteSignatureRunner *runner) {
    return (side){runner, inputs_of(runner).count, runner ? runner->entry.outputs.count : 0};
}

static const char *name_in_file(side ports, size_t position) {
    return midge_entry_tensor(&ports.runner->entry, ports.first + position).name;
}

// Returns the name at `position` in sorted order, which is how TensorFlow Lite lists them.
static const char *name_at(side ports, int32_t position) {
    for (size_t i = 0; i < ports.count; i++) {
        int32_t earlier = 0;
        for (size_t k = 0; k < ports.count; k++) {
            const int order = strcmp(name_in_file(ports, k), name_in_file(ports, i));
            earlier += order < 0 || (order == 0 && k < i);
        }
        if (earlier == position)
            return name_in_file(ports, i);
    }
    return NULL;
}

static TfLiteTensor *tensor_named(side ports, const char *name) {
    for (size_t i = 0; name && i < ports.count; i++) {
        if (!strcmp(name_in_file(ports, i), name))
            return tflite_runner_tensor(
                ports.runner->subgraph,
                midge_entry_port(&ports.runner->entry, ports.first + i).tensor);
    }
    return NULL;
}

size_t TfLiteSignatureRunnerGetInputCount(const TfLiteSignatureRunner *runner) {
    return inputs_of(runner).count;
}

const char *TfLiteSignatureRunnerGetInputName(const TfLiteSignatureRunner *runner,
                                              int32_t position) {
    return name_at(inputs_of(runner), position);
}

TfLiteTensor *TfLiteSignatureRunnerGetInputTensor(TfLiteSignatureRunner *runner, const char *name) {
    return tensor_named(inputs_of(runner), name);
}

size_t TfLiteSignatureRunnerGetOutputCount(const TfLiteSignatureRunner *runner) {
    return outputs_of(runner).count;
}

const char *TfLiteSignatureRunnerGetOutputName(const TfLiteSignatureRunner *runner,
                                               int32_t position) {
    return name_at(outputs_of(runner), position);
}

const TfLiteTensor *TfLiteSignatureRunnerGetOutputTensor(const TfLiteSignatureRunner *runner,
                                                         const char *name) {
    return tensor_named(outputs_of(runner), name);
}

// Running -----------------------------------------------------------------------------------------

static tflite_runner *subgraph_of(const TfLiteSignatureRunner *runner) {
    return runner ? runner->subgraph : NULL;
}

TfLiteStatus TfLiteSignatureRunnerResizeInputTensor(TfLiteSignatureRunner *runner, const char *name,
                                                    const int *dims, int32_t rank) {
    return tflite_runner_resize_strictly(subgraph_of(runner), tensor_named(inputs_of(runner), name),
                                         dims, rank);
}

TfLiteStatus TfLiteSignatureRunnerAllocateTensors(TfLiteSignatureRunner *runner) {
    return tflite_runner_allocate(subgraph_of(runner));
}

TfLiteStatus TfLiteSignatureRunnerInvoke(TfLiteSignatureRunner *runner) {
    return tflite_runner_invoke(subgraph_of(runner));
}

TfLiteStatus TfLiteSignatureRunnerCancel(TfLiteSignatureRunner *runner) {
    return tflite_runner_cancel(subgraph_of(runner));
}
