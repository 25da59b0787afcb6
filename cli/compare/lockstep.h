// Runs a model on a second back end, feeding each layer the values that the first back end
// computed. Any difference is then that layer's own. Otherwise a difference in a float's last bit
// could round the other way when a later layer quantises it, and grow from there.

#ifndef MIDGE_CLI_COMPARE_LOCKSTEP_H
#define MIDGE_CLI_COMPARE_LOCKSTEP_H

#include "compare/difference.h"
#include "session.h"

typedef struct tensor_gap {
    bool is_measured; // False if no step wrote the tensor, or if the first side does not have it.
    difference gap;
} tensor_gap;

// Invokes `second`, after `first` has been invoked. Both must keep all their tensors. After each
// layer of `second`, its results are compared with those of `first`, and then replaced by them.
// `gaps` must be zeroed, with an entry for each tensor.
cli_status lockstep_invoke(const cli_session *first, const cli_session *second, tensor_gap *gaps);

#endif
