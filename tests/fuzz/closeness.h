// Compares two runs that have kept all their tensors, one node at a time.
//
// Each node is judged by how far apart its own inputs turned out to be. So rounding errors do not
// pile up in the bound, and the graph may have any size.

#ifndef MIDGE_TESTS_FUZZ_CLOSENESS_H
#define MIDGE_TESTS_FUZZ_CLOSENESS_H

#include "format/tflite.h"

typedef struct comparison {
    midge_subgraph subgraph;
    const midge_interpreter *reference;
    const midge_interpreter *cpu;
    bool states_may_differ; // It stays set from run to run.
    // A depthwise layer has weights that are not finite. With a PAD fused in, it skips the zeros
    // that would otherwise turn them into NaN.
    bool fusion_may_show;
} comparison;

// Compares the nodes before `end`. Returns whether a later node has the same inputs and state in
// both runs.
bool compare_nodes(comparison *self, uint32_t end);

// The largest difference between two elements. It is infinite if only one of them is NaN, or if the
// tensors differ in shape or in anything that is not a real number.
double distance(const midge_tensor *a, const midge_tensor *b);

// Whether an operator may make much of a small difference in its inputs.
bool is_steep(int32_t code);

bool calls_subgraphs(int32_t code);

// NaN is the same as NaN.
bool is_same_real(double a, double b);

#endif
