// A second integer gemm, which some instruction sets have for jobs with many rows. It reads the
// same panels as the ordinary one, and gives the same results. But it first rearranges its input,
// so it declines the jobs that would not repay that.
//
// - Without a dot product, it keeps *short sums* of 16 bits. See generic/short_sums.h.
// - With AMX, it multiplies in the tile registers. See avx512/q8_amx.c.

#ifndef MIDGE_KERNELS_MANY_ROWS_H
#define MIDGE_KERNELS_MANY_ROWS_H

#include "kernels/products.h"

// Short sums need a table of *limits*, which say how large the inputs may be. It has
// MIDGE_SPAN_LIMITS words for each *span* of MIDGE_SPAN_WORDS words of an input row.
enum { MIDGE_SPAN_WORDS = 64, MIDGE_SPAN_LIMITS = 16 };

typedef struct midge_gemm_size {
    size_t rows;
    size_t words; // In a row of input, over all its runs.
    size_t columns;
} midge_gemm_size;

// All the byte panels of a layer.
typedef struct midge_byte_panels {
    const uint8_t *start;
    size_t words; // In a row of input.
    size_t columns;
    uint8_t zero_point;
} midge_byte_panels;

typedef struct midge_many_rows_kernels {
    // The scratch memory for jobs with this many words, and up to this many rows and columns. It is
    // 0 if gemm must not be given such jobs.
    size_t (*scratch_bytes)(midge_gemm_size size);

    // Returns false, and writes no output, if the ordinary gemm would be faster. The inputs must
    // have 8 bits, and `scratch` must be aligned to a word. Only short sums use `zero_point`, which
    // is that of the byte panels, and `limits`.
    bool (*gemm)(const midge_gemm *job, uint8_t zero_point, const int32_t *limits,
                 uint8_t *scratch);

    // Writes one span's part of the table `limits`. It is NULL if gemm needs no limits.
    void (*find_limits)(const midge_byte_panels *weights, size_t span, int32_t *limits);
} midge_many_rows_kernels;

extern const midge_many_rows_kernels midge_short_sums_avx2, midge_short_sums_avx512,
    midge_short_sums_neon, midge_many_rows_amx;

#endif
