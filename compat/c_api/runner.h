// One subgraph as the C API shows it: TfLiteTensors that stay put, over an interpreter that is made
// when they are first allocated.

#ifndef MIDGE_COMPAT_C_API_RUNNER_H
#define MIDGE_COMPAT_C_API_RUNNER_H

#include "c_api/options.h"
#include "host/context.h"
#include "midge/binding.h"
#include "midge/plugin.h"

typedef struct tflite_runner tflite_runner;

struct TfLiteInterpreter {
    midge_model *model;
    midge_options options;
    tflite_reporter reporter;
    bool can_cancel;
    const midge_custom_operator **operators;
    midge_plugin plugins[TFLITE_MOST_DELEGATES];
    const midge_plugin *plugin_list[TFLITE_MOST_DELEGATES + 1];
    tflite_runner **runners; // For each subgraph. NULL until it is asked for, except the first.
    uint32_t subgraph_count;
};

struct tflite_runner {
    tflite_context context;
    TfLiteInterpreter *owner;
    const char *signature;  // To plan with. NULL for the first subgraph.
    TfLiteIntArray *inputs; // In the order of the plan, as are the outputs.
    TfLiteIntArray *outputs;
    size_t *custom_sizes; // For each tensor that is kTfLiteCustom: what the caller has allocated.
    midge_interpreter *net;
    midge_bound_buffer *bound; // The custom allocations that `net` was planned with.
    size_t bound_count;
    midge_bound_buffer *wanted; // Room to list the custom allocations as they are now.
    bool is_bound;              // `net` has been given the latest custom allocations.
    bool is_allocated;
    bool has_current_options; // `net` exists, and no delegate has been added since it was made.
};

// NULL without memory.
tflite_runner *tflite_runner_for(const TfLiteInterpreter *owner, const midge_entry *entry,
                                 const char *signature);
void tflite_runner_free(tflite_runner *runner);

// They all share one state, so any will do to reach it. NULL if none has been planned.
midge_interpreter *tflite_any_net(const TfLiteInterpreter *owner);

// These five fail for a runner that is NULL.
TfLiteTensor *tflite_runner_tensor(tflite_runner *runner, int index); // NULL if there is none.
TfLiteStatus tflite_runner_resize(tflite_runner *runner, TfLiteTensor *input, const int *dims,
                                  int32_t rank);
TfLiteStatus tflite_runner_allocate(tflite_runner *runner);
TfLiteStatus tflite_runner_invoke(tflite_runner *runner);
TfLiteStatus tflite_runner_cancel(const tflite_runner *runner);

#endif
