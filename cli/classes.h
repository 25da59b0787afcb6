// The best classes in an output that holds a row of scores, or a batch of such rows.

#ifndef MIDGE_CLI_CLASSES_H
#define MIDGE_CLI_CLASSES_H

#include "answer.h"

// How many scores are in a row, or 0 if the tensor is not shaped like scores.
size_t classes_count(const midge_tensor *tensor);

// Finds the best `top` of each row of the answer's tensor.
void classes_find(size_t top, answer *result);

#endif
