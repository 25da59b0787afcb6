// Tells a missing operator from other failures. TensorFlow Lite has kTfLiteUnresolvedOps for this,
// but Midge has no separate status.

#ifndef MIDGE_COMPAT_C_API_UNRESOLVED_H
#define MIDGE_COMPAT_C_API_UNRESOLVED_H

#include "format/tflite.h"

// Takes the error from planning or running `subgraph` with `options`. Returns whether it is about
// an operator that neither Midge nor the caller has.
bool tflite_is_unresolved(const midge_subgraph *subgraph, const midge_options *options,
                          const midge_error *error);

#endif
