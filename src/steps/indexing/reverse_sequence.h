// The step that reverses the start of each sequence, to a length that only a run supplies.

#ifndef MIDGE_STEPS_INDEXING_REVERSE_SEQUENCE_H
#define MIDGE_STEPS_INDEXING_REVERSE_SEQUENCE_H

#include "steps/loop.h"
#include "steps/step.h"

typedef struct midge_reverse_sequence_params {
    int32_t length_type;
    int32_t extent; // The number of items in a sequence.
    int32_t stride; // In bytes, between its items.
    uint32_t item_bytes;
    // Visits each sequence, with strides for the input, the output and the lengths.
    midge_loop loop;
} midge_reverse_sequence_params;

// Operands: input, output, lengths.
extern const midge_step_kind midge_step_reverse_sequence;

#endif
