// Steps for streams, which arrive one piece in each run. Each input row is a separate stream.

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

// Each stream keeps its latest bytes in a ring buffer. Each "hop" of new input replaces the oldest
// bytes, and yields a frame: the oldest `frame_bytes` that remain. A frame that is not yet due is
// all zeros.
typedef struct midge_slide_params {
    uint32_t rows;
    uint32_t hops; // The number of hops in each run.
    uint32_t hop_bytes;
    uint32_t frame_bytes;
    uint32_t ring_bytes; // At least a hop, and at least a frame.
    uint32_t lead;       // The number of hops before the first frame is due.
    uint32_t gap;        // The number of hops between one due frame and the next.
    // Whether the first hop is repeated to fill the ring, which then holds whole hops.
    uint32_t repeats_first;
    uint32_t ends_run; // Whether a frame that isn't due is still written, and then cancels the run.
} midge_slide_params;

typedef struct midge_slide_state {
    uint32_t has_begun;
    uint32_t wait;   // The hops left before the next frame is due.
    uint32_t oldest; // The offset of the oldest byte, the same in every ring.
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
