// The reference step for non-maximum suppression.

#ifndef MIDGE_STEPS_DETECTION_SUPPRESSION_H
#define MIDGE_STEPS_DETECTION_SUPPRESSION_H

#include "steps/step.h"

typedef struct midge_suppression_params {
    uint32_t box_count;
    uint32_t wanted;
} midge_suppression_params;

enum {
    MIDGE_SUPPRESS_BOXES, // Each is two opposite corners, in either order.
    MIDGE_SUPPRESS_SCORES,
    MIDGE_SUPPRESS_OVERLAP_LIMIT, // A box that overlaps a chosen one this much is dropped.
    MIDGE_SUPPRESS_SCORE_LIMIT,   // A box whose score is at most this is dropped.
    // If present and positive, smaller overlaps lower the score (soft NMS).
    MIDGE_SUPPRESS_SIGMA,
    // Outputs. Unused elements are zero.
    MIDGE_SUPPRESS_OUTPUT_INDICES,
    MIDGE_SUPPRESS_OUTPUT_SCORES, // May be omitted.
    MIDGE_SUPPRESS_OUTPUT_COUNT,
    // Scratch arrays, each with four bytes per box.
    MIDGE_SUPPRESS_QUEUE,
    MIDGE_SUPPRESS_CURRENT_SCORES,
    MIDGE_SUPPRESS_RIVALS_SEEN,
    MIDGE_SUPPRESS_OPERANDS,
};

// Equal scores go to the earlier box.
extern const midge_step_kind midge_step_suppress;

#endif
