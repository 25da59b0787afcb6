// Some of a host's nodes, written as a model for Midge.

#ifndef MIDGE_COMPAT_DELEGATE_EXCERPT_H
#define MIDGE_COMPAT_DELEGATE_EXCERPT_H

#include "host/tensors.h"

typedef struct tflite_excerpt {
    void *memory; // Holds the file, with a copy of the weights.
    midge_model *model;
    TfLiteIntArray *inputs; // The host's numbers for the model's inputs and outputs.
    TfLiteIntArray *outputs;
} tflite_excerpt;

// Whether a file can hold all that there is to a node.
bool tflite_can_write(const TfLiteContext *context, const TfLiteNode *node,
                      const TfLiteRegistration *registration);

// `makers` has, for each of the host's tensors, the node that expands it from constants, or -1.
// Such nodes are written too, wherever the host has put them. Free the excerpt even if this fails.
midge_status tflite_write_excerpt(TfLiteContext *context, const int *nodes, int node_count,
                                  const TfLiteIntArray *outputs, const int *makers,
                                  tflite_excerpt *excerpt, midge_error *error);
void tflite_free_excerpt(const tflite_excerpt *excerpt);

#endif
