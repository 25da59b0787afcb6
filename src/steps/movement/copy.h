// The steps behind all strided data movement. They depend only on the size of a type.
//
// Lengths, strides and offsets are in "units". A unit is a byte, or one element if elements are
// smaller than a byte. A "run" is a contiguous piece that is copied at once.

#ifndef MIDGE_STEPS_MOVEMENT_COPY_H
#define MIDGE_STEPS_MOVEMENT_COPY_H

#include "steps/loop.h"
#include "steps/step.h"

typedef struct midge_copy_params {
    uint32_t run_bytes; // The bytes copied at each point of the loop.
    midge_loop loop;    // Strides in bytes, for the source and the destination.
} midge_copy_params;

// Operands: source, destination. The bytes read and those written don't overlap.
extern const midge_step_kind midge_step_copy;

// A copy of up to this many bytes gains nothing from vectors or threads.
enum { MIDGE_SHORT_COPY_BYTES = 4096 };

// Like midge_step_copy, for one short run. Its parameters are only the run's bytes, as a uint32_t.
extern const midge_step_kind midge_step_copy_run;

// A strided copy whose unit may be smaller than a byte.
typedef struct midge_transfer {
    uint32_t unit_bits; // 2, 4 or 8.
    int32_t offsets[2]; // Where the first run starts in the source and in the destination.
    // If the unit is a byte, these two are a midge_copy_params.
    uint32_t run; // The units copied at each point of the loop.
    midge_loop loop;
} midge_transfer;

// Like midge_step_copy, for elements smaller than a byte. Its parameters are a midge_transfer.
extern const midge_step_kind midge_step_copy_packed;

// Some consecutive points on the innermost axis of a transfer's loop.
typedef struct midge_row {
    ptrdiff_t offsets[2]; // Where the first point is in the source and in the destination.
    int32_t count;
} midge_row;

void midge_transfer_row(const midge_transfer *transfer, const void *source, void *destination,
                        midge_row row);

#endif
