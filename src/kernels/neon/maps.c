#include "kernels/neon/vector.h"

#include "kernels/generic/maps.h"

const midge_map_kernels midge_maps_neon = {{
#include "kernels/maps.def"
}};
