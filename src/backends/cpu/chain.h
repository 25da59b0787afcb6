// Lowering the maps of a group to the block of its head.

#ifndef MIDGE_BACKENDS_CPU_CHAIN_H
#define MIDGE_BACKENDS_CPU_CHAIN_H

#include "backends/cpu/cpu.h"
#include "steps/cpu/chain.h"

// A group that has only maps.
midge_status midge_lower_chain(midge_fused *fused);

// A step that computes one node of a group, and runs the maps of those after it.
typedef struct midge_head {
    const midge_step_kind *kind;
    midge_chain *params; // They start with the chain, which is yet to be filled in.
    size_t params_size;
    midge_range *range;      // Among the parameters: what it clamps float results to.
    midge_operand *operands; // The registers and the output are yet to be filled in.
    uint32_t output;         // Its position.
    bool is_parallel;
} midge_head;

midge_status midge_emit_head(midge_fused *fused, uint32_t member, const midge_head *head);

#endif
