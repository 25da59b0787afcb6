// Copies a list, replacing one item with new bytes.

#ifndef MIDGE_STEPS_MOVEMENT_LIST_WRITE_H
#define MIDGE_STEPS_MOVEMENT_LIST_WRITE_H

#include "steps/step.h"

typedef struct midge_list_write_params {
    int32_t items;
    uint32_t item_bytes;
    uint32_t new_bytes;
} midge_list_write_params;

// Operands: list, int32 index, new bytes, output.
extern const midge_step_kind midge_step_list_write;

#endif
