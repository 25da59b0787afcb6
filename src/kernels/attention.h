// The kernels for attention with many queries. They work on *column tiles*, which have one column
// for each query. Each query thus has a vector lane to itself, so the softmax needs no sums across
// lanes, and the keys and values are read where they are, in any layout, without packing.

#ifndef MIDGE_KERNELS_ATTENTION_H
#define MIDGE_KERNELS_ATTENTION_H

#include "kernels/arrays.h"

enum {
    MIDGE_TILE_COLUMNS = 64,
    // In floats. An odd number of cache lines spreads a tile's rows over the sets of the cache.
    MIDGE_TILE_STRIDE = 80,
};

// In these kernels, `columns` is at most MIDGE_TILE_COLUMNS. They also read and write the rest of
// the last vector of columns, in tiles and in arrays that have a value for each column.

// output = output * factors + left * right, where `right` and `output` are column tiles.
typedef struct midge_tile_product {
    midge_float_matrix left;
    const float *right;
    size_t columns;
    const float *factors; // One for each column. If NULL, the old output is not read.
    float *output;
} midge_tile_product;

// A softmax over blocks of keys, which come one at a time. It has these values for each column.
typedef struct midge_running_softmax {
    float greatest[MIDGE_TILE_COLUMNS]; // The greatest score so far. It starts at -FLT_MAX.
    float totals[MIDGE_TILE_COLUMNS];   // The sum of the weights so far. It starts at 0.
    // What the earlier blocks' weights must be multiplied by, since `greatest` may have grown.
    float factors[MIDGE_TILE_COLUMNS];
} midge_running_softmax;

typedef struct midge_attention_kernels {
    // Column i of the tile becomes `factor` times the `length` floats of arrays[i].
    void (*gather_columns)(const float *const *arrays, size_t columns, size_t length, float factor,
                           float *tile);

    // arrays[i] becomes column i of the tile, divided by divisors[i] unless `divisors` is NULL.
    void (*scatter_columns)(const float *tile, size_t columns, size_t length, const float *divisors,
                            float *const *arrays);

    void (*multiply)(const midge_tile_product *job);

    // Takes the next block's scores, and replaces each with exp(beta * (score - greatest)).
    void (*exponentiate)(float *tile, size_t columns, size_t keys, float beta,
                         midge_running_softmax *softmax);
} midge_attention_kernels;

#endif
