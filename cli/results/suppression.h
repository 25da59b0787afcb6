// Non-maximum suppression: leaves one box for each object.

#ifndef MIDGE_CLI_RESULTS_SUPPRESSION_H
#define MIDGE_CLI_RESULTS_SUPPRESSION_H

#include "results/answer.h"

// The time grows with the candidates times the objects, so both are limited, as in Ultralytics.
enum { MAX_CANDIDATES = 30000, MAX_OBJECTS = 300 };

// The findings must be best first. Each that is kept removes those of its class that overlap it by
// more than `max_overlap`. If `blends`, its box and points become their mean, weighted by score.
void suppress_overlaps(double max_overlap, bool blends, size_t top, answer *result);

#endif
