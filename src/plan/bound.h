// Taking bound tensors out of the arena. Only a hosted build has this.

#ifndef MIDGE_PLAN_BOUND_H
#define MIDGE_PLAN_BOUND_H

#include "graph/emit.h"

// Takes the first range of a graph that has bindings, lowered but not laid out. Moves each buffer
// that can safely live in the caller's memory to its region, and leaves it empty in the arena.
midge_status midge_place_bound_tensors(midge_graph *graph, const midge_emitter *emitter);

#endif
