#include "kernels/portable/vector.h"

#include "kernels/generic/maps.h"

const midge_map_kernels midge_maps_portable = {{
#include "kernels/maps.def"
}};
