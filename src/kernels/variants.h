// Declares the tables of kernels that each instruction set's folder defines.

#ifndef MIDGE_KERNELS_VARIANTS_H
#define MIDGE_KERNELS_VARIANTS_H

#include "kernels/kernels.h"

#define MIDGE_ALL_PROCESSORS
#define MIDGE_INSTRUCTION_SET(name, needs, also_allows, floats, q8, q8_wide)                       \
    extern const midge_array_kernels midge_arrays_##floats;                                        \
    extern const midge_attention_kernels midge_attention_##floats;                                 \
    extern const midge_f32_kernels midge_f32_##floats;                                             \
    extern const struct midge_map_kernels midge_maps_##floats;                                     \
    extern const midge_quantized_row_kernels midge_quantized_rows_##floats;                        \
    extern const struct midge_copy_kernels midge_copies_##floats;                                  \
    extern const struct midge_reduction_kernels midge_reductions_##floats;                         \
    extern const midge_q8_kernels midge_q8_##q8, midge_q8_##q8_wide;
#include "kernels/instruction_sets.def"
#undef MIDGE_INSTRUCTION_SET
#undef MIDGE_ALL_PROCESSORS

#endif
