#define INSTRUCTION_SET "neondot"
#define DOT_DEPTH 4

#include "kernels/neon/vector.h"

#include "kernels/neon/partial_sums.h"

#include "kernels/generic/q8.h"

const midge_q8_kernels midge_q8_neondot = Q8_KERNELS;
