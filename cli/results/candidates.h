// The objects that a detector has found, if it leaves decoding to its caller.

#ifndef MIDGE_CLI_RESULTS_CANDIDATES_H
#define MIDGE_CLI_RESULTS_CANDIDATES_H

#include "detectors/candidate_table.h"
#include "results/answer.h"

// Decodes the rows that reach `threshold`, suppresses overlaps, and keeps the best `top`. The
// results are fractions of the model's input, and may reach past it.
void candidates_find(const candidate_table *table, double threshold, size_t top, answer *result);

#endif
