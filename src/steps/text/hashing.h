// Steps that hash keys, or look them up.

#ifndef MIDGE_STEPS_TEXT_HASHING_H
#define MIDGE_STEPS_TEXT_HASHING_H

#include "steps/step.h"

typedef struct midge_find_rows_params {
    uint32_t query_count;
    uint32_t key_count;
    uint32_t row_bytes;
    uint8_t zero;     // The value of each byte in a row of zeros.
    bool checks_keys; // Whether the keys can change, so that each run must check their order.
} midge_find_rows_params;

// Copies the row whose key equals each query, or else writes zeros. Operands: int32 queries, int32
// keys in ascending order, a row for each key, the output, and a uint8 for each query that is 1 if
// it was found.
extern const midge_step_kind midge_step_find_rows;

// Fails unless these int32 keys, which may be unaligned, are in ascending order.
midge_status midge_check_keys(const void *keys, uint32_t count, midge_error *error);

// The position of `query` among int32 keys in ascending order, which may be unaligned, or else -1.
int32_t midge_find_key(const void *keys, uint32_t count, int64_t query);

typedef struct midge_lsh_params {
    uint32_t output_count;
    uint32_t output_bits;
    uint32_t output_offset; // i * output_offset is added to output i.
    uint32_t item_count;
    uint32_t item_bytes;
} midge_lsh_params;

// For each seed, one bit: whether the weighted sum of the items' hashes is positive. Operands: the
// float32 seeds, the items, their float32 weights or none, the int32 output, and scratch for a seed
// and an item.
extern const midge_step_kind midge_step_lsh;

#endif
