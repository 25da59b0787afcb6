// Keeps NaN and infinity from reaching an output through a tap that the node does not have.
//
// Merged pixels and transposed convolutions add such taps, with the weight 0. That is harmless for
// finite inputs, but 0 times NaN or infinity is NaN. So each output that is NaN is computed again
// with those taps' inputs set to 0. The result has the same bits as if those inputs were finite.

#ifndef MIDGE_STEPS_CPU_ZERO_TAPS_H
#define MIDGE_STEPS_CPU_ZERO_TAPS_H

#include "steps/cpu/tile.h"

size_t midge_zero_taps_scratch_bytes(const midge_tiled_params *params);

// Call this right after `gemm` has computed all the columns of a tile.
void midge_recompute_nans(const midge_tiled_job *job, const midge_gemm *gemm, float *scratch);

#endif
