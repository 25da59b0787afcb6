// Choosing how a convolution is cut into tiles.

#ifndef MIDGE_BACKENDS_CPU_TILING_H
#define MIDGE_BACKENDS_CPU_TILING_H

#include "backends/cpu/arrangement.h"

// Fills in the tile size and scratch size in layer->params. `holds` means that results must wait in
// scratch before they go to the output. Returns false if a tile would need too much memory, as it
// may with a huge dilation.
bool midge_choose_tiles(midge_arrangement *layer, bool holds, uint32_t threads);

// Whether each thread may have this much scratch memory.
bool midge_scratch_fits(double bytes, uint32_t threads);

#endif
