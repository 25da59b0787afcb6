// Finding the maps for element-wise nodes of two inputs. Each function leaves the main map as
// MIDGE_MAP_NONE if there is no kernel.

#ifndef MIDGE_BACKENDS_CPU_BINARY_MAPS_H
#define MIDGE_BACKENDS_CPU_BINARY_MAPS_H

#include "backends/cpu/map.h"

// For a node whose options are a midge_binary_params.
void midge_find_arithmetic(const midge_node *node, midge_map *map);

void midge_find_comparison(const midge_node *node, midge_map *map);

#endif
