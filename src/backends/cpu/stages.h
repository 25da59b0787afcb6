// The *stages* of a chain: the maps of a group, and how they depend on one another.

#ifndef MIDGE_BACKENDS_CPU_STAGES_H
#define MIDGE_BACKENDS_CPU_STAGES_H

#include "backends/cpu/maps.h"
#include "ops/quantized.h"

// A map, or the head of the group.
typedef struct midge_stage {
    midge_node *node;
    midge_map map;
    midge_tensor inputs[MIDGE_MAP_INPUTS]; // The first `map.inputs` are used.
    midge_tensor output;
    uint8_t table[MIDGE_LOOKUP_BYTES];
    bool is_kept;      // Something after the group reads its output.
    uint32_t last_use; // The last stage that reads the output, or 0 if none does.
} midge_stage;

static inline bool midge_is_needed(const midge_stage *stage) {
    return stage->is_kept || stage->last_use;
}

typedef struct midge_stages {
    midge_stage items[MIDGE_MAX_GROUP_NODES];
    uint32_t count;
} midge_stages;

// Lists the stages for the nodes from `first` to before `end`, merged into as few maps as possible.
// If `head_range` is not NULL, node `first` is the head rather than a map, and clamps its results
// to that range. Merging a clamp into the head narrows the range.
void midge_list_stages(midge_node_group *fused, uint32_t first, uint32_t end,
                       midge_range *head_range, midge_stages *stages);

// The stage that computes a tensor, or NULL.
midge_stage *midge_stage_for(midge_stages *stages, const midge_tensor *tensor);

#endif
