// A *chain* runs several element-wise operators (*maps*) in one pass over memory. Its first step is
// the *head*, and the maps are the block of steps that the head owns. All the maps run on one
// *strip* of 1,024 elements before the next strip starts. They pass values in *registers*, which
// are strip-sized scratch buffers that stay in the L1 cache.
//
// A convolution or a matrix product can be the head too. It runs the maps on each finished tile.

#ifndef MIDGE_STEPS_CPU_CHAIN_H
#define MIDGE_STEPS_CPU_CHAIN_H

#include "kernels/kernels.h"
#include "steps/loop.h"
#include "steps/step.h"

enum { MIDGE_STRIP = 1024, MIDGE_REGISTER_BYTES = MIDGE_STRIP * sizeof(float) };

// The parameters of every head start with this struct.
typedef struct midge_chain {
    uint32_t steps;
    uint32_t registers; // How many registers each thread needs.
} midge_chain;

// Where a map reads or writes the elements of a strip.
typedef struct midge_map_place {
    uint32_t period; // If not 0, the operand repeats after this many elements.
    uint8_t element_bytes;
    uint8_t is_register; // If false, the elements are in the step's operand.
    uint8_t number;      // Which register, if `is_register`.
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

// The head of a chain that has only maps.
typedef struct midge_chain_params {
    midge_chain chain;
    uint32_t count;
} midge_chain_params;

// The first operand of every head is the scratch memory for the registers.
enum { MIDGE_CHAIN_REGISTERS };
extern const midge_step_kind midge_step_chain;

// Runs the head's maps on `count` elements, starting at element `first`.
void midge_run_maps(const midge_call *head, uint32_t worker, size_t first, size_t count);

#endif
