// Compares a run of a rewritten model with a run of the file's own nodes that has kept all its
// tensors.
//
// A fused operator rounds in its own way, so its outputs may drift, as may all that is computed
// from them. Every other output must be the same.

#ifndef MIDGE_TESTS_FUZZ_DRIFT_H
#define MIDGE_TESTS_FUZZ_DRIFT_H

#include "format/tflite.h"
#include "subject.h"

// Returns false if the two may have different state from now on.
bool compare_rewritten(const midge_subgraph *subgraph, const subject *rewritten,
                       const subject *kept);

#endif
