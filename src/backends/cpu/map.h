// The kernels that compute one element-wise node, with their numbers.

#ifndef MIDGE_BACKENDS_CPU_MAP_H
#define MIDGE_BACKENDS_CPU_MAP_H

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

#endif
