// The best classes in an output that holds a row of scores, or a batch of such rows.

#ifndef MIDGE_CLI_CLASSES_H
#define MIDGE_CLI_CLASSES_H

#include "json.h"
#include "labels.h"

// How many scores are in a row, or 0 if the tensor is not shaped like scores.
size_t classes_count(const midge_tensor *tensor);

// These show the best `top` of each row. `labels` is empty, or names every class.
void classes_print(const midge_tensor *scores, const label_list *labels, size_t top);
json_t *classes_json(const midge_tensor *scores, const label_list *labels, size_t top);

#endif
