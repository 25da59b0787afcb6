// A runner presents one subgraph to the C API. It holds TfLiteTensors whose addresses never change,
// and a Midge interpreter, which is created when the tensors are first allocated.

#ifndef MIDGE_COMPAT_C_API_RUNNER_H
#define MIDGE_COMPAT_C_API_RUNNER_H

#include "c_api/options.h"
#include "c_api/polling.h"
#include "host/context.h"
#include "midge/binding.h"
#include "midge/plugin.h"

typedef struct tflite_runner tflite_runner;

struct TfLiteInterpreter {
    midge_model *model;
    midge_options options;
    tflite_reporter reporter;
    bool can_cancel;
    tflite_poll poll;
    const midge_custom_operator **operators;
    midge_plugin plugins[TFLITE_MOST_DELEGATES];
    const midge_plugin *plugin_list[TFLITE_MOST_DELEGATES + 1];
    // One for each subgraph. The first always exists, and the others are NULL until first use.
    tflite_runner **runners;
    uint32_t subgraph_count;
};

struct tflite_runner {
    tflite_context context;
    TfLiteInterpreter *owner;
    const char *signature;  // The signature to plan. NULL for the first subgraph.
    TfLiteIntArray *inputs; // Inputs and outputs are in the same order as in `net`.
    TfLiteIntArray *outputs;
    size_t *custom_sizes; // Indexed by tensor: the size in bytes of its custom allocation, if any.
    midge_interpreter *net;
    midge_bound_buffer *bound; // The custom allocations that `net` was planned with.
    size_t bound_count;
    midge_bound_buffer *wanted; // Scratch space to list the current custom allocations.
    bool is_bound;              // `net` has been given the latest custom allocations.
    bool is_allocated;
    bool has_current_options; // `net` exists, and no delegate has been added since it was made.
};

// Returns the runner of the entry's subgraph, creating it on first use. NULL if out of memory.
tflite_runner *tflite_runner_for(const TfLiteInterpreter *owner, const midge_entry *entry,
                                 const char *signature);
void tflite_runner_free(tflite_runner *runner);

// Returns any of the runners' Midge interpreters, or NULL if none has been planned. They all share
// one state, so it does not matter which.
midge_interpreter *tflite_any_net(const TfLiteInterpreter *owner);

// The functions below accept a NULL runner, and fail.
TfLiteTensor *tflite_runner_tensor(tflite_runner *runner, int index); // NULL if there is none.
TfLiteStatus tflite_runner_resize(tflite_runner *runner, TfLiteTensor *input, const int *dims,
                                  int32_t rank);
// Changes only the axes that are -1 in `dims_signature`.
TfLiteStatus tflite_runner_resize_strictly(tflite_runner *runner, TfLiteTensor *input,
                                           const int *dims, int32_t rank);
TfLiteStatus tflite_runner_allocate(tflite_runner *runner);
TfLiteStatus tflite_runner_invoke(tflite_runner *runner);
TfLiteStatus tflite_runner_cancel(const tflite_runner *runner);

#endif
