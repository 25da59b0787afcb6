// The one step behind all data movement. It knows nothing of types.

#ifndef MIDGE_STEPS_COPY_H
#define MIDGE_STEPS_COPY_H

#include "steps/loop.h"
#include "steps/step.h"

typedef struct midge_copy_params {
    uint32_t run_bytes; // Copied at each point of the loop.
    midge_loop loop;    // Strides in bytes, for the source and the destination.
} midge_copy_params;

// Operands: source, destination. The bytes read and those written don't overlap.
extern const midge_step_kind midge_step_copy;

#endif
