// The client's custom operators that are written with the opaque API.

#ifndef MIDGE_TESTS_COMPAT_OPAQUE_OPERATORS_H
#define MIDGE_TESTS_COMPAT_OPAQUE_OPERATORS_H

#include "tensorflow/lite/c/c_api_experimental.h"

// `*alive` counts the nodes whose state has not been freed.
void add_opaque_operators(TfLiteInterpreterOptions *options, int *alive);
void delete_opaque_operators(void);

#endif
