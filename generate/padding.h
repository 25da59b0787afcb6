// Finds the token with which a chunk can be padded.

#ifndef MIDGE_GENERATE_PADDING_H
#define MIDGE_GENERATE_PADDING_H

#include "runner.h"

// Sets the runner's `padding_token`. It may run the model, so the cache must be empty. `given` is
// the caller's token, or NULL.
midge_status midge_lm_choose_padding(lm_runner *runner, const int32_t *given, midge_error *error);

#endif
