#include "kernels/avx512/vector.h"

#include "kernels/generic/maps.h"

const midge_map_kernels midge_maps_avx512 = {{
#include "kernels/maps.def"
}};
