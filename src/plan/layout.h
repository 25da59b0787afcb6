// The memory planner. It gives buffers offsets in the arena, so that buffers that are live at the
// same time do not overlap.

#ifndef MIDGE_PLAN_LAYOUT_H
#define MIDGE_PLAN_LAYOUT_H

#include "graph/emit.h"

// Sets each buffer's offset, and `total` to the bytes that they span. The sizes are multiples of
// the memory's alignment, and so are the offsets, except those of fixed buffers.
midge_status midge_lay_out(midge_buffer *buffers, uint32_t count, midge_memory *memory,
                           uint32_t *total, midge_error *error);

// Like midge_lay_out, but takes only n log n time and packs less tightly. It ignores the offsets of
// fixed buffers. midge_lay_out does the same when there are more than 4,096 buffers.
midge_status midge_lay_out_loosely(midge_buffer *buffers, uint32_t count, midge_memory *memory,
                                   uint32_t *total, midge_error *error);

#endif
