// Finding the kernel (the *map*) and the numbers for an element-wise node.

#ifndef MIDGE_BACKENDS_CPU_MAPS_H
#define MIDGE_BACKENDS_CPU_MAPS_H

#include "backends/cpu/map.h"

// Returns false if no kernel computes the node. For MIDGE_MAP_LOOK_UP, get the table from
// midge_unary_table, and for the maps that interpolate from midge_curve_q16_table.
bool midge_map_of(const midge_node *node, midge_map *map);

static inline bool midge_is_map(const midge_node *node) {
    midge_map map;
    return midge_map_of(node, &map);
}

// Whether the node only gives its first input another shape.
static inline bool midge_is_reshape(const midge_node *node) {
    const int32_t code = node->def->code;
    return code == TFL_OP_RESHAPE || code == TFL_OP_SQUEEZE || code == TFL_OP_EXPAND_DIMS;
}

#endif
