#define INSTRUCTION_SET "avxvnni"
#define DOT_DEPTH 4
#define DOT _mm256_dpbusd_epi32

#include "kernels/avx2/vector.h"

#include "kernels/generic/x86_partial_sums.h"

#include "kernels/generic/q8.h"

const midge_q8_kernels midge_q8_avxvnni = Q8_KERNELS;
