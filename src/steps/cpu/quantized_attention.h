// Attention in int8 or int16, with exactly the arithmetic of its separate nodes:
//
//     product -> maps, such as a mask -> softmax -> product
//
// A thread takes a tile of queries through all of them, so it holds only that tile's scores.

#ifndef MIDGE_STEPS_CPU_QUANTIZED_ATTENTION_H
#define MIDGE_STEPS_CPU_QUANTIZED_ATTENTION_H

#include "steps/cpu/chain.h"
#include "steps/cpu/product.h"
#include "steps/cpu/quantized_softmax.h"

enum {
    MIDGE_QUANTIZED_QUERIES = MIDGE_CHAIN_REGISTERS + 1,
    MIDGE_QUANTIZED_OUTPUT,
    MIDGE_QUANTIZED_SCRATCH, // worker_bytes for each thread.
    MIDGE_QUANTIZED_TABLES,  // The softmax's.
    MIDGE_QUANTIZED_KEYS,    // This and the next are each the first of a product's operands.
    MIDGE_QUANTIZED_VALUES = MIDGE_QUANTIZED_KEYS + MIDGE_PRODUCT_OPERANDS,
    MIDGE_QUANTIZED_OPERANDS = MIDGE_QUANTIZED_VALUES + MIDGE_PRODUCT_OPERANDS
};

typedef struct midge_quantized_attention_params {
    midge_chain chain;
    uint32_t matrices;
    uint32_t row_parts; // How many tasks share the queries of each matrix.
    // A thread's scratch holds that of the two products, and then the tile of scores.
    uint32_t values_offset;
    uint32_t tile_offset;
    uint32_t worker_bytes;
    bool is_parallel;
    midge_quantized_softmax softmax;
    midge_product keys;
    midge_product values;
} midge_quantized_attention_params;

extern const midge_step_kind midge_step_quantized_attention;

#endif
