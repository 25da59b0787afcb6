// FULLY_CONNECTED on compressed weights. kernels/compressed.h describes them.

#ifndef MIDGE_STEPS_CPU_COMPRESSED_H
#define MIDGE_STEPS_CPU_COMPRESSED_H

#include "kernels/compressed.h"
#include "steps/cpu/chain.h"

enum {
    MIDGE_COMPRESSED_INPUT = MIDGE_CHAIN_REGISTERS + 1,
    MIDGE_COMPRESSED_FORMATS, // Hybrid only.
    MIDGE_COMPRESSED_WEIGHTS,
    MIDGE_COMPRESSED_OUTPUT,
    MIDGE_COMPRESSED_SCRATCH, // worker_bytes for each thread.
    MIDGE_COMPRESSED_OPERANDS
};

typedef enum midge_compressed_type {
    MIDGE_COMPRESSED_WEIGHT_ONLY,
    MIDGE_COMPRESSED_HYBRID,
    MIDGE_COMPRESSED_INTEGER,
} midge_compressed_type;

typedef struct midge_compressed_params {
    midge_chain chain;
    midge_compressed_layout layout;
    uint32_t rows;
    uint32_t columns;
    midge_epilogue epilogue;
    uint32_t tile_rows;
    uint32_t column_parts; // How many tasks share a tile's columns.
    uint32_t worker_bytes;
    // If not 0, each task first flips the sign bits of its input, into the last of its scratch
    // bytes.
    uint32_t flipped_bytes;
    uint8_t type;
    bool is_parallel;
} midge_compressed_params;

extern const midge_step_kind midge_step_compressed;

static inline size_t midge_compressed_panel_columns(const midge_kernels *kernels) {
    return (size_t)MIDGE_COMPRESSED_VECTORS * kernels->f32->products.lanes;
}

#endif
