// Running one model on a second back end so that each of its layers gets the first back end's
// inputs. A layer's difference is then its own. Without this, a difference in the last bit of a
// float can round the other way where a later layer quantises it, and grow from there.

#ifndef MIDGE_CLI_COMPARE_LOCKSTEP_H
#define MIDGE_CLI_COMPARE_LOCKSTEP_H

#include "compare/difference.h"
#include "session.h"

typedef struct tensor_gap {
    bool is_measured; // False if no step wrote the tensor, or if the first side does not have it.
    difference gap;
} tensor_gap;

// Invokes `second`, after `first` has been invoked. Both keep all their tensors. As each layer of
// `second` ends, its results are measured against those of `first`, and then replaced by them.
// `gaps` is cleared, and has an entry for each tensor.
cli_status lockstep_invoke(const cli_session *first, const cli_session *second, tensor_gap *gaps);

#endif
