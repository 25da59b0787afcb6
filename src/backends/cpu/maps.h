// Finding the kernel (the *map*) and the numbers for an element-wise node.

#ifndef MIDGE_BACKENDS_CPU_MAPS_H
#define MIDGE_BACKENDS_CPU_MAPS_H

#include "backends/cpu/cpu.h"
#include "kernels/maps.h"
#include "steps/loop.h"

typedef struct midge_map_call {
    midge_map_function function;
    midge_map_numbers numbers;
} midge_map_call;

// How to compute a node. Few kernels can serve many types, because others convert for them: an
// int16 MUL widens both inputs to int32, multiplies, and narrows the result. Converted inputs have
// 4 bytes, and so has a result before its conversion, unless the output has 8.
typedef struct midge_map {
    midge_map_call main;
    midge_map_call before[MIDGE_MAP_INPUTS]; // These and `after` may be MIDGE_MAP_NONE.
    midge_map_call after;
    uint32_t inputs; // How many it reads. They are the node's first inputs, except for `scales`.
    // If not empty, the second input is these floats, which are one for each channel.
    midge_vector scales;
    midge_loop loop; // How they broadcast, if there are several.
} midge_map;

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
