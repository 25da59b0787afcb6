// Taking bound tensors out of the arena. Only a hosted build has this.

#ifndef MIDGE_PLAN_BOUND_H
#define MIDGE_PLAN_BOUND_H

#include "graph/emit.h"

// Call this after the first range of a graph with bindings is lowered, and before it is laid out.
// Each buffer that can safely live in the caller's memory moves to its bound region, and takes 0
// bytes in the arena.
midge_status midge_place_bound_tensors(midge_graph *graph, const midge_emitter *emitter);

#endif
