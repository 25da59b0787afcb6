// Choosing how a convolution is cut into tiles.

#ifndef MIDGE_BACKENDS_CPU_TILING_H
#define MIDGE_BACKENDS_CPU_TILING_H

#include "backends/cpu/arrangement.h"

// Fills in all of the parameters that concerns tiles. `holds` says that results cannot go straight
// to the output. Returns false if a tile would need too much memory, as it may under a vast
// dilation.
bool midge_choose_tiles(midge_arrangement *layer, bool holds, uint32_t threads);

// Whether each thread may have this much scratch memory.
bool midge_scratch_fits(double bytes, uint32_t threads);

#endif
