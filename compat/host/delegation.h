// A delegation is one call of a delegate's Prepare on some of a subgraph's nodes, together with the
// kernels that the call creates.

#ifndef MIDGE_COMPAT_HOST_DELEGATION_H
#define MIDGE_COMPAT_HOST_DELEGATION_H

#include "graph/graph.h"
#include "host/nodes.h"

typedef struct tflite_tensor_use {
    uint32_t reads;   // How many node inputs in the subgraph read the tensor.
    bool is_wanted;   // Midge or the caller needs the value, even if no node reads it.
    size_t listed_by; // The last partition that listed the tensor, to avoid listing it twice.
} tflite_tensor_use;

// What the delegations of one subgraph share.
typedef struct tflite_host {
    tflite_context whole;
    const midge_settings *settings;
    tflite_tensor_use *uses; // For each tensor.
    size_t partition_count;
    struct tflite_host *first; // The host of the subgraph that runs. It points to itself.
    struct tflite_view *
        *views; // First only: the subgraphs that the delegate has acquired, by index.
} tflite_host;

// Call tflite_host_close even if this fails.
bool tflite_host_open(tflite_host *host, const midge_subgraph *file,
                      const midge_settings *settings);
void tflite_host_close(tflite_host *host); // Accepts a zeroed host.

typedef struct tflite_delegation {
    tflite_context context;
    tflite_host *host;
    TfLiteIntArray *plan;         // Kernels take the place of the nodes that they replace.
    TfLiteIntArray *plan_copy;    // The copy that GetExecutionPlan last gave the delegate.
    TfLiteIntArray *ordered_plan; // The plan as the last PreviewDelegatePartitioning ordered it.
    midge_list previews;          // A TfLiteDelegateParams for each partition of the last preview.
    bool is_trial;                // A trial only finds out which nodes the delegate wants.
} tflite_delegation;

// Creates a delegation whose plan is empty but has room for `nodes`, which must be in ascending
// order. Returns NULL if out of memory.
tflite_delegation *tflite_delegation_create(tflite_host *host, const uint32_t *nodes,
                                            uint32_t node_count, bool is_trial);

// Creates a trial whose plan has every node that a delegate gets to see.
tflite_delegation *tflite_trial_create(tflite_host *host);

void tflite_delegation_free(tflite_delegation *delegation); // Accepts NULL.

// Calls the delegate's Prepare. Returns NULL, or the reason for a failure.
const char *tflite_delegate(tflite_delegation *delegation, TfLiteDelegate *delegate);

#endif
