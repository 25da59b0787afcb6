// One call of a delegate's Prepare, on some of a subgraph's nodes, and the kernels that come of it.

#ifndef MIDGE_COMPAT_HOST_DELEGATION_H
#define MIDGE_COMPAT_HOST_DELEGATION_H

#include "host/context.h"

typedef struct tflite_delegation {
    tflite_context context;
    TfLiteIntArray *plan;      // Kernels take the place of the nodes that they replace.
    TfLiteIntArray *plan_copy; // What the delegate was last given.
    midge_list previews;       // Of TfLiteDelegateParams.
    uint32_t *last_readers;    // Of each tensor, among all the subgraph's nodes.
    bool is_trial;             // It only finds out which nodes the delegate wants.
} tflite_delegation;

// Describes every tensor. The plan is empty, with room for all the nodes. NULL without memory.
tflite_delegation *tflite_delegation_create(const midge_subgraph *file, uint32_t threads,
                                            bool is_trial);
void tflite_delegation_free(tflite_delegation *delegation); // Accepts NULL.

// Returns NULL, or the reason for a failure.
const char *tflite_delegate(tflite_delegation *delegation, TfLiteDelegate *delegate);

#endif
