// A *chain* runs several element-wise operators (*maps*) in one pass over memory. Its first step is
// the *head*, and the maps are the block of steps that the head owns. All the maps run on one
// *strip* of elements before the next strip starts. They pass values in *registers*, which are
// scratch buffers of 4 KiB that stay in the L1 cache. So a strip of floats has up to 1,024.
//
// A convolution or a matrix product can be the head too. It runs the maps on each finished tile.

#ifndef MIDGE_STEPS_CPU_CHAIN_H
#define MIDGE_STEPS_CPU_CHAIN_H

#include "kernels/kernels.h"
#include "steps/loop.h"
#include "steps/step.h"

// The parameters of every head start with this struct.
typedef struct midge_chain {
    uint32_t steps;
    uint32_t registers; // How many registers each thread needs.
    uint32_t strip;     // In elements.
} midge_chain;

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

// The same, for a head whose chain starts and ends in a tile. `tile` holds just those elements.
void midge_run_maps_in_tile(const midge_call *head, uint32_t worker, size_t first, size_t count,
                            uint8_t *tile);

#endif
