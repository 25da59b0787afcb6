// Reference steps that put elements in order.

#ifndef MIDGE_STEPS_SEARCH_SEARCH_H
#define MIDGE_STEPS_SEARCH_SEARCH_H

#include "base/sort.h"
#include "steps/reduce/number.h"
#include "steps/step.h"

// Orders a plain array of floats from the greatest down, with NaN last.
midge_comparison midge_descending_f32;

// Fills `ranking` with the indices of the `wanted` greatest of `count` elements, in descending
// order. The elements must be aligned.
void midge_rank_greatest(uint32_t *ranking, uint32_t wanted, midge_type type, const void *elements,
                         uint32_t count);

typedef struct midge_top_params {
    int32_t type;
    int32_t index_type;
    uint32_t rows;
    uint32_t row_length;
    uint32_t wanted;
} midge_top_params;

// The `wanted` greatest elements of each row, in descending order. Ties go to the earlier element.
// Operands: input, values, indices, and scratch of `wanted` uint32_t.
extern const midge_step_kind midge_step_top;

typedef struct midge_bucket_params {
    int32_t type;
    uint32_t count;
    uint32_t boundary_count;
} midge_bucket_params;

// For each element, the number of boundaries that are not above it.
// Operands: input, ascending float32 boundaries, int32 output.
extern const midge_step_kind midge_step_find_buckets;

#endif
