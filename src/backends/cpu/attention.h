// Lowering Midge's own attention operator and the ODML one to the vector kernels.

#ifndef MIDGE_BACKENDS_CPU_ATTENTION_H
#define MIDGE_BACKENDS_CPU_ATTENTION_H

#include "backends/cpu/cpu.h"

bool midge_is_vector_attention(const midge_node *node);
midge_status midge_lower_vector_attention(midge_node_group *fused);

#endif
