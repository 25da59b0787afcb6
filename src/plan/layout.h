// The memory planner: offsets such that buffers that are live together don't overlap.

#ifndef MIDGE_PLAN_LAYOUT_H
#define MIDGE_PLAN_LAYOUT_H

#include "graph/emit.h"

// Sets each buffer's offset, and `total` to the bytes that they span. The sizes are multiples of
// the memory's alignment, and so are the offsets, except those of fixed buffers.
midge_status midge_lay_out(midge_buffer *buffers, uint32_t count, midge_memory *memory,
                           uint32_t *total, midge_error *error);

// The same in n log n time, as the above does for thousands of buffers. It moves fixed ones too.
midge_status midge_lay_out_loosely(midge_buffer *buffers, uint32_t count, midge_memory *memory,
                                   uint32_t *total, midge_error *error);

#endif
