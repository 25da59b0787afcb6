// The mask of each detected object: the pixels of its box where a weighted sum of the detector's
// prototypes is positive.

#ifndef MIDGE_CLI_RESULTS_OBJECT_MASKS_H
#define MIDGE_CLI_RESULTS_OBJECT_MASKS_H

#include "detectors/candidate_table.h"
#include "results/answer.h"

// The boxes must be fractions of the model's input, and inside it. A mask has the input's
// resolution.
void object_masks_find(const candidate_table *table, answer *result);

#endif
