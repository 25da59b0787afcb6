#include "kernels/avx2/vector.h"

#include "kernels/generic/maps.h"

const midge_map_kernels midge_maps_avx2 = {{
#include "kernels/maps.def"
}};
