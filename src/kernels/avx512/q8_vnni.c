#define INSTRUCTION_SET "avx512vnni"
#define DOT_DEPTH 4
#define DOT _mm512_dpbusd_epi32

#include "kernels/avx512/vector.h"

#include "kernels/generic/x86_partial_sums.h"

#include "kernels/generic/q8.h"

const midge_q8_kernels midge_q8_avx512vnni = Q8_KERNELS;

// AMX leaves all but its own jobs to these same kernels.
#ifndef MIDGE_WITHOUT_AMX
#include "kernels/many_rows.h"

#undef INSTRUCTION_SET
#define INSTRUCTION_SET "amx"
#undef MANY_ROWS_KERNELS
#define MANY_ROWS_KERNELS (&midge_many_rows_amx)

const midge_q8_kernels midge_q8_amx = Q8_KERNELS;
#endif
