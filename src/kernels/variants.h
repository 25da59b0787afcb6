// The kernels that each folder defines.

#ifndef MIDGE_KERNELS_VARIANTS_H
#define MIDGE_KERNELS_VARIANTS_H

#include "kernels/kernels.h"

extern const midge_array_kernels midge_arrays_portable, midge_arrays_avx2, midge_arrays_avx512,
    midge_arrays_neon;
extern const midge_f32_kernels midge_f32_portable, midge_f32_avx2, midge_f32_avx512, midge_f32_neon;
extern const midge_q8_kernels midge_q8_portable, midge_q8_avx2, midge_q8_avxvnni,
    midge_q8_avxvnni_wide, midge_q8_avx512, midge_q8_avx512vnni, midge_q8_avx512vnni_wide,
    midge_q8_neon, midge_q8_neondot, midge_q8_neoni8mm;

#endif
