// Finding the maps that convert elements from one type to another. Each function gives
// MIDGE_MAP_NONE for what it has no kernel for, or what needs none.

#ifndef MIDGE_BACKENDS_CPU_CONVERSIONS_H
#define MIDGE_BACKENDS_CPU_CONVERSIONS_H

#include "backends/cpu/map.h"

// From bool or an integer of 8 or 16 bits to int32, less the zero point.
midge_map_call midge_widening(midge_type type, int32_t zero_point);

// From int32 to bool or an integer of 8 or 16 bits. It wraps around.
midge_map_call midge_narrowing(midge_type type);

// From int32 to an integer of up to 32 bits. It adds the zero point, and clamps the sum.
midge_map_call midge_saturating(midge_type type, int32_t zero_point, int32_t min, int32_t max);

// From int8, uint8 or int16 to float32.
midge_map_call midge_dequantizing(midge_type type, float scale, int32_t zero_point);

// For a CAST, REAL, IMAG or DEQUANTIZE, or a QUANTIZE of floats.
void midge_find_conversion(const midge_node *node, midge_map *map);

#endif
