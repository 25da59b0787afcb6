// Element-wise operators in one pass over memory. The maps of a chain are the block of the step at
// its head. They take turns on a *strip* of elements, and hand values on in *registers*, which are
// scratch memory that stays in the first cache.
//
// A convolution or a matrix product can be the head too, and runs the maps on each finished tile.

#ifndef MIDGE_STEPS_CPU_CHAIN_H
#define MIDGE_STEPS_CPU_CHAIN_H

#include "kernels/kernels.h"
#include "steps/loop.h"
#include "steps/step.h"

enum { MIDGE_STRIP = 1024, MIDGE_REGISTER_BYTES = MIDGE_STRIP * sizeof(float) };

// The parameters of a head start with this.
typedef struct midge_chain {
    uint32_t steps;
    uint32_t registers; // For each thread.
} midge_chain;

// Where a map finds the elements of a strip.
typedef struct midge_map_place {
    uint32_t period; // If not 0, its operand repeats after this many elements.
    uint8_t element_bytes;
    uint8_t is_register; // Otherwise they are in its operand.
    uint8_t number;      // Of the register.
} midge_map_place;

typedef struct midge_map_params {
    int32_t function;
    midge_map_place places[3];
    midge_map_numbers numbers;
} midge_map_params;

// Operands: a, b, output.
extern const midge_step_kind midge_step_map;

// Fills a register from a broadcast operand.
typedef struct midge_spread_params {
    midge_map_place to;
    midge_loop loop; // With the operand's strides, in elements.
} midge_spread_params;

extern const midge_step_kind midge_step_spread;

// A head that does nothing else.
typedef struct midge_chain_params {
    midge_chain chain;
    uint32_t count;
} midge_chain_params;

// The first operand of any head is the registers.
enum { MIDGE_CHAIN_REGISTERS };
extern const midge_step_kind midge_step_chain;

// Runs the maps of a head on some elements.
void midge_run_maps(const midge_call *head, uint32_t worker, size_t first, size_t count);

#endif
