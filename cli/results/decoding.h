// From a detector's raw outputs to objects on the user's image.

#ifndef MIDGE_CLI_RESULTS_DECODING_H
#define MIDGE_CLI_RESULTS_DECODING_H

#include "detectors/candidate_table.h"
#include "results/answer.h"
#include "session.h"

// Finds the best `top` objects. Their boxes and points are fractions of the image, without the
// border that letterboxing added.
void decoding_find(const cli_session *session, const candidate_table *table, size_t top,
                   answer *result);

#endif
