// Divides a prompt into runs, so that little work goes into padding.

#ifndef MIDGE_GENERATE_CHUNKS_H
#define MIDGE_GENERATE_CHUNKS_H

#include "runner.h"

// Chooses how to run the next of the chunk's tokens, and makes that plan ready. It sets the chunk's
// length, and lowers its count to the tokens that fit.
midge_status midge_lm_choose_chunk(lm_runner *runner, lm_chunk *chunk, lm_plan **plan,
                                   midge_error *error);

#endif
