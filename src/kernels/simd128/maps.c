#include "kernels/simd128/vector.h"

#include "kernels/generic/maps.h"

const midge_map_kernels midge_maps_simd128 = {{
#include "kernels/maps.def"
}};
