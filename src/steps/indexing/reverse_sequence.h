// The step that reverses the start of each sequence, to a length that only a run supplies.

#ifndef MIDGE_STEPS_INDEXING_REVERSE_SEQUENCE_H
#define MIDGE_STEPS_INDEXING_REVERSE_SEQUENCE_H

#include "steps/loop.h"
#include "steps/step.h"

typedef struct midge_reverse_sequence_params {
    int32_t length_type;
    int32_t extent; // Of a sequence.
    int32_t stride; // In bytes, between its items.
    uint32_t item_bytes;
    midge_loop loop; // Visits each sequence: in the input and the output, and in the lengths.
} midge_reverse_sequence_params;

// Operands: input, output, lengths.
extern const midge_step_kind midge_step_reverse_sequence;

#endif
