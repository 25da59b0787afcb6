// CONV_3D and CONV_3D_TRANSPOSE as matrix products. Each row of the left matrix is the window of
// one output voxel, which gemm reads from a padded copy of the input through tables of offsets.
//
// A transposed convolution is several ordinary ones, called *phases*. With a stride of 2, one uses
// the even taps along an axis and one the odd taps, and each gives every other output. Those two
// read the same windows if they have as many taps. They are then the *members* of a single phase,
// whose product has columns for both.

#ifndef MIDGE_STEPS_CPU_CONVOLUTION_3D_H
#define MIDGE_STEPS_CPU_CONVOLUTION_3D_H

#include "kernels/kernels.h"
#include "steps/nn/window.h"
#include "steps/step.h"

enum {
    MIDGE_3D_INPUT,
    MIDGE_3D_WEIGHTS, // Omitted if the panels are already packed. Otherwise each run packs them.
    MIDGE_3D_BIAS,    // May be omitted.
    MIDGE_3D_OUTPUT,
    MIDGE_3D_PANELS,
    MIDGE_3D_PADDED,  // Room for the padded input. Omitted if no window reaches past the input.
    MIDGE_3D_SCRATCH, // worker_bytes for each thread.
    MIDGE_3D_OPERANDS
};

enum { MIDGE_3D_AXES = 3, MIDGE_3D_TILE_VOXELS = 144 };

typedef struct midge_convolution_3d_params {
    midge_range range;
    int32_t batches;
    int32_t inputs; // These two count channels.
    int32_t outputs;
    midge_window_axis axes[MIDGE_3D_AXES]; // z, y and x.
    int32_t before[MIDGE_3D_AXES];         // How far into the padded input the real one starts.
    int32_t padded[MIDGE_3D_AXES];         // The size of the padded input.
    uint32_t tile_voxels;                  // A multiple of 24, up to MIDGE_3D_TILE_VOXELS.
    uint32_t worker_bytes;
    bool is_transposed;
    bool is_parallel;
} midge_convolution_3d_params;

extern const midge_step_kind midge_step_convolution_3d;

// The panels do not depend on the size of the input. `bias` may be NULL.
uint64_t midge_3d_panels_bytes(const midge_convolution_3d_params *params,
                               const midge_kernels *kernels);
void midge_pack_3d(const midge_convolution_3d_params *params, const midge_kernels *kernels,
                   const float *weights, const float *bias, uint8_t *panels);

// The most columns in the product of any phase.
size_t midge_3d_columns(const midge_convolution_3d_params *params);

// The scratch bytes that one thread needs.
uint64_t midge_3d_scratch_bytes(const midge_convolution_3d_params *params);

#endif
