// Sparse constants. Their values are the leaves of a tree, each of whose levels goes along one axis
// of the tensor or of its blocks, and either has every index or lists those that it has.

#ifndef MIDGE_FORMAT_SPARSE_H
#define MIDGE_FORMAT_SPARSE_H

#include "format/tflite.h"

// Takes a tensor with MIDGE_STORAGE_SPARSE. The message reads on from its name.
midge_status midge_sparse_check(const midge_subgraph *subgraph, int32_t tensor, midge_error *error);

// Writes every element of a checked tensor. Those that the file leaves out are 0.
void midge_sparse_expand(const midge_subgraph *subgraph, int32_t tensor, void *dense);

#endif
