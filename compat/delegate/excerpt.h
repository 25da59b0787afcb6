// An excerpt is a set of the host's nodes, written as a .tflite model that Midge can load.

#ifndef MIDGE_COMPAT_DELEGATE_EXCERPT_H
#define MIDGE_COMPAT_DELEGATE_EXCERPT_H

#include "host/tensors.h"

typedef struct tflite_excerpt {
    void *memory; // Holds the file, with a copy of the weights.
    midge_model *model;
    TfLiteIntArray *inputs; // The host's tensor index for each of the model's inputs and outputs.
    TfLiteIntArray *outputs;
} tflite_excerpt;

// Returns whether a node, with all its options and tensors, can be written to an excerpt.
bool tflite_can_write(const TfLiteContext *context, const TfLiteNode *node,
                      const TfLiteRegistration *registration);

// Writes `nodes` as a model. For each host tensor, `makers` holds the DEQUANTIZE or DENSIFY node
// that computes it from constants, or -1. A maker is written along with the nodes that read its
// result, even if the host put it in another partition. Free the excerpt even if this fails.
midge_status tflite_write_excerpt(TfLiteContext *context, const int *nodes, int node_count,
                                  const TfLiteIntArray *outputs, const int *weight_producers,
                                  tflite_excerpt *excerpt, midge_error *error);
void tflite_free_excerpt(const tflite_excerpt *excerpt);

#endif
