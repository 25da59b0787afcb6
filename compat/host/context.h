// A TfLiteContext over one subgraph of a file, for a delegate or a custom operator to work in.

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
    size_t tensor_room;
    tflite_node *
        *nodes; // The file's, made when they are asked for, and then room for as many again.
    TfLiteExternalContext *externals[kTfLiteMaxExternalContexts];
    char message[256]; // What has been reported since the last call into an operator or a delegate.
} tflite_context;

// Its tensors are all zeros until they are described. Call tflite_context_close even if this fails.
bool tflite_context_open(tflite_context *context, const midge_subgraph *file, uint32_t threads);
void tflite_context_close(tflite_context *context);

// NULL on failure.
tflite_node *tflite_context_node(tflite_context *context, uint32_t index);

// Adds a node that is not the file's, with no tensors yet. NULL on failure.
tflite_node *tflite_context_add_node(tflite_context *context, int *index);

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
