// Sparse constants. The stored values are the leaves of a tree. Each level of the tree goes along
// one axis of the tensor or of its blocks. A dense level has every index, and a sparse level lists
// the indices that it has, as in the CSR format.

#ifndef MIDGE_FORMAT_SPARSE_H
#define MIDGE_FORMAT_SPARSE_H

#include "format/tflite.h"

// Checks a tensor with MIDGE_STORAGE_SPARSE. The caller puts the tensor's name in front of the
// error's message.
midge_status midge_sparse_check(const midge_subgraph *subgraph, int32_t tensor, midge_error *error);

// Writes every element of a checked tensor. Those that the file leaves out are 0.
void midge_sparse_expand(const midge_subgraph *subgraph, int32_t tensor, void *dense);

#endif
