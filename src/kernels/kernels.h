// The inner loops of the "cpu" back end, and the table that holds them for each instruction set.
//
// Each is written once, in generic/, over the vector.h that each instruction set's folder supplies.
// None reads or writes outside the arrays that it is given, and none needs them aligned beyond
// their elements.

#ifndef MIDGE_KERNELS_KERNELS_H
#define MIDGE_KERNELS_KERNELS_H

#include "kernels/arrays.h"
#include "kernels/attention.h"
#include "kernels/products.h"
#include "kernels/quantized_rows.h"

typedef struct midge_kernels {
    const char *name;
    uint32_t features; // The MIDGE_CPU_* that it needs.
    const midge_array_kernels *arrays;
    const midge_f32_kernels *f32;
    const midge_q8_kernels *q8;
    const midge_q8_kernels *q8_wide; // Kernels with 16-bit elements. May be the same as q8.
    const midge_quantized_row_kernels *quantized_rows;
    const struct midge_copy_kernels *copies;          // See copies.h.
    const struct midge_reduction_kernels *reductions; // See reductions.h.
    const midge_attention_kernels *attention;
    const struct midge_map_kernels *maps; // In maps.h.
} midge_kernels;

// Every table that this build has, from the best down to "portable", and then NULL.
extern const midge_kernels *const midge_kernel_tables[];

const midge_kernels *midge_best_kernels(uint32_t features);

// The index in midge_kernel_tables. Weights packed for one table may not suit another.
uint8_t midge_kernels_number(const midge_kernels *kernels);

#endif
