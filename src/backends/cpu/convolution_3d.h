// CONV_3D and CONV_3D_TRANSPOSE, with constant or computed weights.

#ifndef MIDGE_BACKENDS_CPU_CONVOLUTION_3D_H
#define MIDGE_BACKENDS_CPU_CONVOLUTION_3D_H

#include "backends/cpu/cpu.h"

bool midge_is_convolution_3d(const midge_node *node);

midge_status midge_lower_convolution_3d(midge_node_group *fused);

#endif
