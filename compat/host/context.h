// A TfLiteContext over one subgraph of a file, for a delegate or a custom operator to work in.
//
// Those find tensors by the file's numbers, in an array as long as the subgraph's. So that there is
// not one array for each, their contexts are *parts* of a whole, and take turns with its array.

#ifndef MIDGE_COMPAT_HOST_CONTEXT_H
#define MIDGE_COMPAT_HOST_CONTEXT_H

#include "base/memory.h"
#include "host/tensors.h"

typedef struct tflite_node {
    TfLiteNode node;
    TfLiteRegistration registration;
    bool is_started; // Its `init` has been called.
} tflite_node;

typedef struct tflite_context {
    TfLiteContext base;
    midge_subgraph file;
    midge_memory memory; // What lives as long as the context.

    struct tflite_context *whole; // Itself, unless it is a part.
    struct tflite_context
        *occupant;          // Of a whole: the part whose tensors are in its array, or NULL.
    size_t tensor_room;     // Of a whole.
    midge_list own_tensors; // Of a part.

    uint32_t *node_numbers; // In the file, in ascending order.
    uint32_t node_count;
    uint32_t added_node_count;
    // The file's, made when they are asked for, and then room to add as many again.
    tflite_node **nodes;

    bool has_resized; // ResizeTensor has been called for one of the file's tensors.
    TfLiteExternalContext *externals[kTfLiteMaxExternalContexts];
    char message[256]; // What has been reported since the last call into an operator or a delegate.
} tflite_context;

// Describes every tensor, and has no nodes. Call tflite_context_close even if this fails.
bool tflite_context_open(tflite_context *context, const midge_subgraph *file, uint32_t threads);

// The same for some nodes, with its own copies of their tensors. It is closed before the whole.
// The nodes' numbers ascend.
bool tflite_context_open_part(tflite_context *part, tflite_context *whole, const uint32_t *nodes,
                              uint32_t node_count);

// Call it before using a part, unless that is the last one to have been opened or entered.
void tflite_context_enter(tflite_context *part);

void tflite_context_close(tflite_context *context); // Accepts a cleared one.

// Gives a tensor memory of its size, unless it is a constant or owns its data.
bool tflite_allocate(TfLiteTensor *tensor);

// These call a node's functions, and return NULL or the reason for a failure. The second also
// allocates its temporaries.
const char *tflite_start_node(tflite_context *context, tflite_node *node, const void *buffer,
                              size_t length);
const char *tflite_prepare_node(tflite_context *context, tflite_node *node);
const char *tflite_invoke_node(tflite_context *context, tflite_node *node);

// NULL for kTfLiteOk, and otherwise what has been reported or else `otherwise`.
const char *tflite_reason(const tflite_context *context, TfLiteStatus status,
                          const char *otherwise);

#define TFLITE_NO_MEMORY "out of memory"

#endif
