// A TfLiteContext over one subgraph of a file, for a delegate or a custom operator to work in.
//
// Delegates and operators look tensors up by their index in the file, so each needs an array as
// long as the subgraph's. To save memory, one context, the *whole*, owns that array. Each user gets
// a *part*: a context that swaps its private tensors into the array when it is entered.

#ifndef MIDGE_COMPAT_HOST_CONTEXT_H
#define MIDGE_COMPAT_HOST_CONTEXT_H

#include "base/memory.h"
#include "host/kernel.h"
#include "host/tensors.h"

typedef struct tflite_node {
    TfLiteNode node;
    TfLiteRegistration registration; // Only describes the node. `kernel` has its functions.
    tflite_kernel kernel;
    const TfLiteIntArray *replaced; // For a delegate's kernel: the file's nodes that it runs.
    bool is_started;                // True once the kernel's `init` has been called.
} tflite_node;

typedef struct tflite_context {
    TfLiteContext base;
    const char *release; // MIDGE_VERSION. It stays here, for other releases to check.
    midge_subgraph file;
    midge_memory memory; // Allocations that live as long as the context.

    struct tflite_context *whole;        // A part points to its whole, and a whole to itself.
    struct tflite_context *entered_part; // Whole only: the part that is entered, or NULL.
    size_t tensor_room;                  // Whole only: the capacity of the tensor array.
    TfLiteIntArray *inputs, *outputs, *variables; // Whole only: the subgraph's own.
    midge_list own_tensors;                       // Part only: its private tensors.

    uint32_t *node_numbers; // The file's index of each of this context's nodes, ascending.
    uint32_t node_count;
    uint32_t added_node_count;
    // The first `node_count` entries are the file's nodes, created on first use. There is room
    // after them for as many added nodes.
    tflite_node **nodes;

    bool has_resized; // ResizeTensor has been called for one of the file's tensors.
    TfLiteExternalContext *externals[kTfLiteMaxExternalContexts];
    char message[256]; // The errors reported since the last call into an operator or a delegate.
} tflite_context;

// Opens a whole: a context that describes every tensor and has no nodes. Call tflite_context_close
// even if this fails.
bool tflite_context_open(tflite_context *context, const midge_subgraph *file, uint32_t threads);

// Opens a part for `nodes`, which must be in ascending order. The part gets private copies of their
// tensors. Call tflite_context_close even if this fails, and before closing the whole.
bool tflite_context_open_part(tflite_context *part, tflite_context *whole, const uint32_t *nodes,
                              uint32_t node_count);

// Swaps the part's tensors into the shared array. Call this before using a part, unless it was the
// last one to be opened or entered.
void tflite_context_enter(tflite_context *part);

void tflite_context_close(tflite_context *context); // Accepts a zeroed context.

// Reports an error unless the model has a subgraph of this index.
TfLiteStatus tflite_check_subgraph(TfLiteContext *context, int subgraph);

// Allocates a tensor's data. Does nothing if the tensor has data already, as a constant does, or if
// it manages its own, as a dynamic tensor does.
bool tflite_allocate(TfLiteTensor *tensor);

// These call a node's init, prepare and invoke functions, and return NULL or the reason for a
// failure. tflite_prepare_node also allocates the node's temporaries.
const char *tflite_start_node(tflite_context *context, tflite_node *node, const void *buffer,
                              size_t length);
const char *tflite_prepare_node(tflite_context *context, tflite_node *node);
const char *tflite_invoke_node(tflite_context *context, tflite_node *node);

// Returns NULL for kTfLiteOk. For a failure, returns the message reported to the context, or
// `otherwise` if there is none.
const char *tflite_reason(const tflite_context *context, TfLiteStatus status,
                          const char *otherwise);

#define TFLITE_NO_MEMORY "out of memory"

#endif
