// All the element-wise kernels. Each instruction set's maps.c lists them by including maps.def.

#ifndef MIDGE_KERNELS_GENERIC_MAPS_H
#define MIDGE_KERNELS_GENERIC_MAPS_H

#include "kernels/generic/byte_maps.h"
#include "kernels/generic/conversion_maps.h"
#include "kernels/generic/float_maps.h"
#include "kernels/generic/integer_maps.h"
#include "kernels/generic/logical_maps.h"
#include "kernels/generic/rescaling_maps.h"

#define MIDGE_MAP(NAME, name) [MIDGE_MAP_##NAME] = map_##name,

#endif
