// The step that applies one kernel to a strip. It runs only inside a chain: see chain.h.

#ifndef MIDGE_STEPS_CPU_MAP_H
#define MIDGE_STEPS_CPU_MAP_H

#include "kernels/maps.h"
#include "steps/loop.h"
#include "steps/step.h"

enum { MIDGE_REGISTER_BYTES = 4096 };

typedef enum midge_map_layout {
    MIDGE_LAYOUT_FIXED,    // The operand is the same for all strips: a table, or a single element.
    MIDGE_LAYOUT_DENSE,    // The operand has an element for each one of the chain.
    MIDGE_LAYOUT_REPEATED, // The operand repeats after `period` elements, for a whole strip more.
    MIDGE_LAYOUT_STRIDED,  // The step's loop gives the operand's strides.
    MIDGE_LAYOUT_REGISTER, // The elements are in register `number`, and there is no operand.
    MIDGE_LAYOUT_TILE,     // The elements are in the head's tile, and there is no operand.
} midge_map_layout;

// Where a map reads or writes the elements of a strip.
typedef struct midge_map_place {
    uint32_t period;
    uint8_t layout;
    uint8_t element_bytes; // 0 for a table.
    uint8_t number;
} midge_map_place;

enum { MIDGE_MAP_OUTPUT = MIDGE_MAP_INPUTS, MIDGE_MAP_OPERANDS };

typedef struct midge_map_params {
    uint16_t function;
    uint16_t inputs; // Including a table.
    midge_map_place places[MIDGE_MAP_OPERANDS];
    midge_map_numbers numbers;
    // Its strides count elements, and the innermost are 0 or 1. If no input is strided, its rank is
    // 0.
    midge_loop loop;
} midge_map_params;

// Operands: three inputs, output.
extern const midge_step_kind midge_step_map;

#endif
