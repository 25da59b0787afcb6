// Steps over streams, which arrive a piece in each run. Each row of the input is a stream.

#ifndef MIDGE_STEPS_SIGNAL_STREAM_H
#define MIDGE_STEPS_SIGNAL_STREAM_H

#include "steps/step.h"

typedef struct midge_delay_params {
    uint32_t rows;
    uint32_t width;
    uint32_t delay; // At least 1.
} midge_delay_params;

// Operands: int16 input, output, and as state a uint32 position and `delay` samples for each row.
// The output may be the input.
extern const midge_step_kind midge_step_delay;

// Each stream has a ring of its latest bytes. A hop pushes the oldest out, and the frame for that
// hop is the oldest of those that remain. A frame that isn't due is all zeros.
typedef struct midge_slide_params {
    uint32_t rows;
    uint32_t hops; // In each run.
    uint32_t hop_bytes;
    uint32_t frame_bytes;
    uint32_t ring_bytes;    // At least a hop, and at least a frame.
    uint32_t lead;          // The hops that pass before a frame is due.
    uint32_t gap;           // Those that pass between one due frame and the next.
    uint32_t repeats_first; // Whether the first hop fills the ring, which holds whole hops.
    uint32_t ends_run;      // Whether a frame that isn't due cancels the rest of the run.
} midge_slide_params;

typedef struct midge_slide_state {
    uint32_t has_begun;
    uint32_t wait;   // In hops.
    uint32_t oldest; // In every ring.
} midge_slide_state;

// Operands: input, output, an optional bool for whether all frames were due, state, and the rings.
extern const midge_step_kind midge_step_slide;

typedef struct midge_overlap_add_params {
    int32_t rows;
    int32_t frames;
    int32_t frame_size;
    int32_t hop;      // No more than a frame.
    int32_t is_float; // Or else int16, whose sums saturate.
} midge_overlap_add_params;

// Operands: input, output, and state of one frame for each row.
extern const midge_step_kind midge_step_overlap_add;

#endif
