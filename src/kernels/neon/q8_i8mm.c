#define INSTRUCTION_SET "neoni8mm"
#define DOT_DEPTH 4
#define STEP_WORDS 2

#include "kernels/neon/vector.h"

#include "kernels/neon/partial_sums.h"

#include "kernels/generic/q8.h"

const midge_q8_kernels midge_q8_neoni8mm = Q8_KERNELS;
