// The best classes in an output that holds a row of scores, or a batch of such rows.

#ifndef MIDGE_CLI_RESULTS_CLASSES_H
#define MIDGE_CLI_RESULTS_CLASSES_H

#include "results/answer.h"
#include "session.h"

// Returns the number of scores in a row of this output. Returns 0 if it is not shaped like scores,
// or if the model shows that it holds something else, such as boxes. `has_labels` says that there
// are labels for that many classes, which makes a doubtful output count as scores.
size_t classes_count(const cli_session *session, size_t position, bool has_labels);

// Finds the best `top` of each row of the answer's tensor.
void classes_find(size_t top, answer *result);

#endif
