// FULLY_CONNECTED whose weights stay compressed: hybrid or int8 with weights of 2 or 4 bits, or
// float arithmetic on float16 weights or on integers behind DEQUANTIZE.

#ifndef MIDGE_BACKENDS_CPU_COMPRESSED_LAYER_H
#define MIDGE_BACKENDS_CPU_COMPRESSED_LAYER_H

#include "backends/cpu/cpu.h"

bool midge_is_compressed_layer(const midge_node *node);

midge_status midge_lower_compressed_layer(midge_node_group *fused);

#endif
