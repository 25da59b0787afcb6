// Following a run from node to node, for a profiler that must hear of a node before it starts.

#ifndef MIDGE_TRACE_H
#define MIDGE_TRACE_H

#include "midge/midge.h"

#ifdef __cplusplus
extern "C" {
#endif

// Like midge_invoke, for an interpreter in a buffer. It calls `enter` before the work of each node,
// with the node's number in the file. A node ends when the next one starts, or the call returns.
// Nodes that need no work are left out, and a called subgraph counts as part of its caller.
MIDGE_API midge_status midge_invoke_traced(midge_interpreter *interpreter,
                                           void (*enter)(void *user, int32_t node), void *user,
                                           midge_error *error);

#ifdef __cplusplus
}
#endif

#endif
