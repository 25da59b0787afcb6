// Reference steps that look up rows of an embedding table by int32 ids, and compute with them.

#ifndef MIDGE_STEPS_INDEXING_EMBEDDING_H
#define MIDGE_STEPS_INDEXING_EMBEDDING_H

#include "base/type.h"
#include "steps/step.h"

typedef struct midge_embedding_table {
    int32_t id_count;
    int32_t rows;
    int32_t row_length;
} midge_embedding_table;

typedef struct midge_embed_hybrid_params {
    midge_embedding_table table;
    int32_t block_size;   // How many elements of a row share a scale.
    int32_t scale_stride; // The number of scales per row, or 0 if all rows share one scale.
    int32_t table_type;   // int8, int4 or int2.
    int32_t scale_type;
    int32_t output_type;
} midge_embed_hybrid_params;

// Dequantises each row. Operands: ids, table, scales (at any alignment), output.
extern const midge_step_kind midge_step_embed_hybrid;

typedef enum midge_combiner {
    MIDGE_COMBINE_SUM,
    MIDGE_COMBINE_MEAN,  // Divides by the sum of the weights.
    MIDGE_COMBINE_SQRTN, // Divides by the root of the sum of their squares.
} midge_combiner;

typedef struct midge_embed_bags_params {
    midge_embedding_table table;
    int32_t combiner;
    midge_shape bags; // The output has one row for each bag.
} midge_embed_bags_params;

typedef struct midge_bag {
    float divisor;
    uint32_t count;
} midge_bag;

enum {
    MIDGE_BAGS_IDS,
    MIDGE_BAGS_INDICES, // For each id, the coordinates of its bag and then one that is unused.
    MIDGE_BAGS_WEIGHTS,
    MIDGE_BAGS_TABLE,
    MIDGE_BAGS_OUTPUT,
    MIDGE_BAGS_SCRATCH, // One midge_bag for each bag.
    MIDGE_BAGS_OPERANDS,
};

// Combines the weighted float32 rows of each bag. An empty bag gives zeros.
extern const midge_step_kind midge_step_embed_bags;

#endif
