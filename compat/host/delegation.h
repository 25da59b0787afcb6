// One call of a delegate's Prepare, on some of a subgraph's nodes, and the kernels that come of it.

#ifndef MIDGE_COMPAT_HOST_DELEGATION_H
#define MIDGE_COMPAT_HOST_DELEGATION_H

#include "graph/graph.h"
#include "host/nodes.h"

typedef struct tflite_tensor_use {
    uint32_t reads;   // How many inputs of the subgraph's nodes it is.
    bool is_wanted;   // By Midge or the caller, whichever nodes read it.
    size_t listed_by; // The last partition to have listed it.
} tflite_tensor_use;

// What the delegations of one subgraph share.
typedef struct tflite_host {
    tflite_context whole;
    const midge_settings *settings;
    tflite_tensor_use *uses; // For each tensor.
    size_t partition_count;
} tflite_host;

// Call tflite_host_close even if this fails.
bool tflite_host_open(tflite_host *host, const midge_subgraph *file,
                      const midge_settings *settings);
void tflite_host_close(tflite_host *host); // Accepts a cleared one.

typedef struct tflite_delegation {
    tflite_context context;
    tflite_host *host;
    TfLiteIntArray *plan;         // Kernels take the place of the nodes that they replace.
    TfLiteIntArray *plan_copy;    // What the delegate was last given.
    TfLiteIntArray *ordered_plan; // The plan in the order of the last preview.
    midge_list previews;          // Of TfLiteDelegateParams.
    bool is_trial;                // It only finds out which nodes the delegate wants.
} tflite_delegation;

// The plan is empty, with room for these nodes, whose numbers ascend. NULL without memory.
tflite_delegation *tflite_delegation_create(tflite_host *host, const uint32_t *nodes,
                                            uint32_t node_count, bool is_trial);
void tflite_delegation_free(tflite_delegation *delegation); // Accepts NULL.

// Returns NULL, or the reason for a failure.
const char *tflite_delegate(tflite_delegation *delegation, TfLiteDelegate *delegate);

#endif
