// Sharing work among threads.

#ifndef MIDGE_STEPS_CPU_PARTS_H
#define MIDGE_STEPS_CPU_PARTS_H

#include "steps/step.h"

enum {
    // Work is counted in vector operations. A job smaller than this ends before another thread
    // could start to help.
    MIDGE_MIN_PARALLEL_WORK = 7000,
    MIDGE_MAX_PARTS = 64,
};

// How many tasks to divide `work` into. It has `extent` items, so there are at most that many
// tasks.
static inline uint32_t midge_part_count(const midge_context *context, uint64_t work,
                                        size_t extent) {
    if (!context->parallel || work < MIDGE_MIN_PARALLEL_WORK)
        return 1;
    const uint64_t parts = MIDGE_MIN(2 * (work / MIDGE_MIN_PARALLEL_WORK), MIDGE_MAX_PARTS);
    return (uint32_t)MIDGE_MIN(parts, extent);
}

// The work that moving `bytes` of memory counts as.
static inline uint64_t midge_work_for_bytes(uint64_t bytes) {
    return bytes / 16;
}

typedef struct midge_part {
    size_t first;
    size_t count;
} midge_part;

// Divides `extent` items into `parts` parts, and returns part `index`. A part starts at a multiple
// of `grain`, and may be empty.
static inline midge_part midge_part_of(size_t extent, size_t grain, uint32_t parts,
                                       uint32_t index) {
    if (parts == 1)
        return (midge_part){0, extent};
    const uint64_t grains = midge_divide_up(extent, grain);
    const size_t first = (size_t)(grains * index / parts) * grain;
    const size_t end = (size_t)(grains * (index + 1) / parts) * grain;
    return (midge_part){first, MIDGE_MIN(end, extent) - first};
}

// The job for a step whose tasks need only the call and the number of tasks.
typedef struct midge_parts {
    const midge_call *call;
    uint32_t count;
} midge_parts;

static inline midge_status midge_run_parts(const midge_call *call, midge_task *task, uint64_t work,
                                           size_t extent) {
    const midge_parts parts = {call, midge_part_count(call->context, work, extent)};
    midge_parallel_for(call->context->parallel, task, &parts, parts.count);
    return MIDGE_OK;
}

#endif
