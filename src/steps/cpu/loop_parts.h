// Sharing a strided loop among threads.

#ifndef MIDGE_STEPS_CPU_LOOP_PARTS_H
#define MIDGE_STEPS_CPU_LOOP_PARTS_H

#include "steps/cpu/parts.h"
#include "steps/loop.h"

// The work of copying. Within a core's cache, that is too fast for another core to be of much help.
static inline uint64_t midge_work_for_runs(uint64_t runs, uint32_t run_bytes) {
    return runs / 32 + runs * run_bytes / 128;
}

// The axis that tasks divide among them: the outermost that is long enough, or else the longest.
static inline int32_t midge_shared_axis(const midge_loop *loop) {
    enum { LONG_ENOUGH = 8 };
    int32_t chosen = loop->rank - 1;
    for (int32_t i = chosen - 1; i >= 0 && loop->axes[chosen].extent < LONG_ENOUGH; i--)
        chosen = loop->axes[i].extent > loop->axes[chosen].extent ? i : chosen;
    return chosen;
}

// Shortens an axis to a part of it, and sets `starts` to where that starts in each array.
static inline void midge_cut_axis(midge_axis *axis, midge_part part,
                                  ptrdiff_t starts[MIDGE_LOOP_ARRAYS]) {
    axis->extent = (int32_t)part.count;
    for (size_t i = 0; i < MIDGE_LOOP_ARRAYS; i++)
        starts[i] = (ptrdiff_t)part.first * axis->strides[i];
}

// Returns an axis of the loop, and leaves one of extent 1 in its place.
static inline midge_axis midge_take_axis(midge_loop *loop, int32_t index) {
    if (index >= loop->rank)
        return (midge_axis){.extent = 1};
    const midge_axis axis = loop->axes[index];
    loop->axes[index].extent = 1;
    return axis;
}

#endif
