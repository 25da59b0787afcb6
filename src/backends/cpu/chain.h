// Lowering a fused group to a chain: a head step, followed by a block of maps.
// steps/cpu/chain.h explains those terms.

#ifndef MIDGE_BACKENDS_CPU_CHAIN_H
#define MIDGE_BACKENDS_CPU_CHAIN_H

#include "backends/cpu/cpu.h"
#include "steps/cpu/chain.h"

// Lowers a group that has only element-wise nodes.
midge_status midge_lower_chain(midge_node_group *fused);

// A step that computes one node of a group, and runs the maps of those after it.
typedef struct midge_head {
    const midge_step_kind *kind;
    // The step's parameters. midge_emit_head fills in the midge_chain at their start.
    midge_chain *params;
    size_t params_size;
    midge_range *range;      // The clamp for float results, inside those parameters.
    midge_operand *operands; // midge_emit_head fills in the registers and the output.
    uint32_t output;         // The output's index in `operands`.
    bool is_parallel;
    // How many nodes at the end of the group the step computes itself, from the chain's result. If
    // not 0, that result never leaves the step's tile, and `output` is not used. See
    // midge_run_maps_in_tile.
    uint32_t later_nodes;
} midge_head;

midge_status midge_emit_head(midge_node_group *fused, uint32_t member, const midge_head *head);

#endif
