// Computed float weights that are infinite or NaN.
//
// A convolution's kernels multiply weights by padding, which would spread such a weight to outputs
// that do not depend on it. So it is packed as 0, and a later step computes the outputs that do
// depend on it again.

#ifndef MIDGE_STEPS_CPU_FINITE_WEIGHTS_H
#define MIDGE_STEPS_CPU_FINITE_WEIGHTS_H

#include "kernels/kernels.h"
#include "steps/nn/weighted.h"

// If any of `count` weights is not finite, sets all such floats in their panels to 0.
void midge_clear_non_finite(const midge_kernels *kernels, const float *weights, size_t count,
                            void *panels, size_t panels_bytes);

typedef struct midge_non_finite_params {
    midge_range range;
    uint32_t weight_count;
    midge_layer layer;
} midge_non_finite_params;

// Its operands are those of midge_step_layer_f32.
extern const midge_step_kind midge_step_redo_non_finite;

#endif
