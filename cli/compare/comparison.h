// How far two ways of computing a model are apart, in each layer and output, over any number of
// runs. Keeping every layer's result turns fusion off, so the outputs come from an ordinary run.

#ifndef MIDGE_CLI_COMPARE_COMPARISON_H
#define MIDGE_CLI_COMPARE_COMPARISON_H

#include "compare/lockstep.h"
#include "compare/session_pair.h"

// A result of a layer, or an output of the model.
typedef struct compared {
    uint32_t number;           // The index of the node, or of the output.
    uint32_t partner;          // The matching index on the second side.
    const char *operator_name; // NULL for an output.
    midge_tensor tensor;       // As in the first run. Its data is no longer valid.
    difference gap;            // For a layer, its own error.
    double accumulated;        // For a layer, the relative error with that of earlier layers.
    double clipped;            // For a layer, the share of its values that are clipped.
    difference drift;          // For an output, from the run that keeps every result.
    double tolerance;
    bool is_past_tolerance;
} compared;

typedef struct compared_list {
    compared *items;
    size_t count;
} compared_list;

// It points into itself, and so must not be moved.
typedef struct comparison {
    const cli_options *options;
    session_pair ordinary;
    session_pair kept; // The sessions that keep every layer's result.
    size_t precise;    // The side with fewer quantised tensors.
    bool is_quantized; // The other side has more of them.
    bool has_rounding; // One model is compared with itself, and rounds floats as it runs.
    size_t runs;
    uint32_t unpaired;  // Nodes that compute something, and were not compared.
    tensor_pair *pairs; // For each of the layers.
    compared_list layers;
    compared_list outputs;

    // Set by comparison_judge.
    compared_list ranking; // The layers, with the largest own error first.
    size_t blamed_count;   // How many of those to leave in float.
    double blamed_share;   // Their part of the sum of all layers' squared errors.
} comparison;

// `self` must be zeroed. Call comparison_close even if it fails.
cli_status comparison_open(const cli_options *options, comparison *self);
void comparison_close(comparison *self);

// Adds a run on the inputs that `ordinary` has been fed.
cli_status comparison_add_run(comparison *self);

// After the last run: applies the tolerances, and ranks the layers.
void comparison_judge(comparison *self);

// The first layer that is past the tolerance, or else the first such output, or NULL.
const compared *comparison_first(const comparison *self);

bool compared_any_differs(const compared_list *list);

#endif
