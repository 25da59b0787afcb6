// The steps behind all strided data movement. They know nothing of types but their sizes.
//
// Lengths, strides and offsets are in units: bytes, or elements where those share bytes.

#ifndef MIDGE_STEPS_MOVEMENT_COPY_H
#define MIDGE_STEPS_MOVEMENT_COPY_H

#include "steps/loop.h"
#include "steps/step.h"

typedef struct midge_copy_params {
    uint32_t run_bytes; // Copied at each point of the loop.
    midge_loop loop;    // Strides in bytes, for the source and the destination.
} midge_copy_params;

// Operands: source, destination. The bytes read and those written don't overlap.
extern const midge_step_kind midge_step_copy;

// A copy in any unit.
typedef struct midge_transfer {
    uint32_t unit_bits; // 2, 4 or 8.
    uint32_t run;       // Copied at each point of the loop.
    int32_t offsets[2]; // Of the first run, in the source and the destination.
    midge_loop loop;
} midge_transfer;

// The same with a midge_transfer, for elements that share bytes.
extern const midge_step_kind midge_step_copy_packed;

// Some consecutive points on the innermost axis of a transfer's loop.
typedef struct midge_row {
    ptrdiff_t offsets[2]; // Of the first, from the start of the source and of the destination.
    int32_t count;
} midge_row;

void midge_transfer_row(const midge_transfer *transfer, const void *source, void *destination,
                        midge_row row);

#endif
