#define INSTRUCTION_SET "avx512vnni"
#define DOT_DEPTH 4
#define DOT _mm512_dpbusd_epi32

#include "kernels/avx512/vector.h"

#include "kernels/generic/x86_partial_sums.h"

#include "kernels/generic/q8.h"

const midge_q8_kernels midge_q8_avx512vnni = Q8_KERNELS;
