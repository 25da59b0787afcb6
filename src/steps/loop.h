// The strided loop that element-wise operators, reductions and data movement share.

#ifndef MIDGE_STEPS_LOOP_H
#define MIDGE_STEPS_LOOP_H

#include "base/common.h"
#include "midge/midge.h"

enum { MIDGE_LOOP_ARRAYS = 3 };

typedef struct midge_axis {
    int32_t extent;
    int32_t strides[MIDGE_LOOP_ARRAYS]; // One stride for each array that the loop walks.
} midge_axis;

// Make a loop the last member of a step's parameters, so that the plan can omit its unused axes.
typedef struct midge_loop {
    int32_t rank;                    // At least 1.
    midge_axis axes[MIDGE_MAX_RANK]; // Innermost first.
} midge_loop;

// A loop of one iteration.
#define MIDGE_LOOP_ONCE ((midge_loop){.rank = 1, .axes = {{.extent = 1}}})

// Adds an outer axis to the loop. Merges it with the outermost axis where the strides allow.
void midge_loop_wrap(midge_loop *loop, midge_axis axis);

static inline size_t midge_loop_unused_bytes(const midge_loop *loop) {
    return (size_t)(MIDGE_MAX_RANK - loop->rank) * sizeof(midge_axis);
}

// The number of points on the loop's axes from `first_axis` outwards.
static inline size_t midge_loop_points(const midge_loop *loop, int32_t first_axis) {
    size_t points = 1;
    for (int32_t axis = first_axis; axis < loop->rank; axis++)
        points *= (size_t)loop->axes[axis].extent;
    return points;
}

// Visits each row of a loop, leaving the innermost axis to the caller:
//
//     for (midge_cursor at = midge_cursor_start(loop); !at.done; midge_cursor_next(&at))
typedef struct midge_cursor {
    const midge_loop *loop;
    ptrdiff_t offsets[MIDGE_LOOP_ARRAYS];
    int32_t indices[MIDGE_MAX_RANK];
    bool done;
} midge_cursor;

midge_cursor midge_cursor_start(const midge_loop *loop);

// Starts at row number `row`. The loop must not be empty.
midge_cursor midge_cursor_at(const midge_loop *loop, size_t row);

void midge_cursor_next(midge_cursor *cursor);

#endif
