// The elements of an output, dequantised. These take a tensor with one of the REAL_TYPES.

#ifndef MIDGE_CLI_RESULTS_VALUES_H
#define MIDGE_CLI_RESULTS_VALUES_H

#include "json.h"

// The first few, and a summary if there are more.
void values_print(const midge_tensor *tensor);

// All of them, in row-major order.
json_t *values_json(const midge_tensor *tensor);

#endif
