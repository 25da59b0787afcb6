// One call of a delegate's Prepare, on some of a subgraph's nodes, and the kernels that come of it.

#ifndef MIDGE_COMPAT_HOST_DELEGATION_H
#define MIDGE_COMPAT_HOST_DELEGATION_H

#include "host/nodes.h"

// What the delegations of one subgraph share.
typedef struct tflite_host {
    tflite_context whole;
    uint32_t *last_readers; // Of each tensor, among all the subgraph's nodes.
    size_t *marks;          // For each tensor, the last partition to have listed it.
    size_t partition_count;
} tflite_host;

// Call tflite_host_close even if this fails.
bool tflite_host_open(tflite_host *host, const midge_subgraph *file, uint32_t threads);
void tflite_host_close(tflite_host *host); // Accepts a cleared one.

typedef struct tflite_delegation {
    tflite_context context;
    tflite_host *host;
    TfLiteIntArray *plan;      // Kernels take the place of the nodes that they replace.
    TfLiteIntArray *plan_copy; // What the delegate was last given.
    midge_list previews;       // Of TfLiteDelegateParams.
    bool is_trial;             // It only finds out which nodes the delegate wants.
} tflite_delegation;

// The plan is empty, with room for these nodes. NULL without memory.
tflite_delegation *tflite_delegation_create(tflite_host *host, uint32_t first_node,
                                            uint32_t node_count, bool is_trial);
void tflite_delegation_free(tflite_delegation *delegation); // Accepts NULL.

// Returns NULL, or the reason for a failure.
const char *tflite_delegate(tflite_delegation *delegation, TfLiteDelegate *delegate);

#endif
