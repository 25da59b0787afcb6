// Describing a BATCH_MATMUL or a FULLY_CONNECTED as a midge_product, which is packed during the
// run.

#ifndef MIDGE_BACKENDS_CPU_PRODUCT_H
#define MIDGE_BACKENDS_CPU_PRODUCT_H

#include "backends/cpu/cpu.h"
#include "steps/cpu/product.h"

// Returns false if the node is no such product. `most_packed` is set to all the columns.
bool midge_read_product(const midge_node *node, midge_product *product);

// Fills in the product's MIDGE_PRODUCT_OPERANDS. `last` is the last node of the node's group.
void midge_product_operands(midge_node *node, midge_node *last, const midge_product *product,
                            midge_operand *operands);

// How many matrices the output has.
uint32_t midge_matrix_count(const midge_product *product);

// The product's work, in vector operations.
uint64_t midge_product_work(const midge_product *product, const midge_kernels *kernels);

// How many threads should share each of `pieces` equal pieces of work, so that none is left idle.
static inline uint32_t midge_threads_for_each(uint32_t pieces, uint32_t threads) {
    return pieces < 4 * threads && pieces % threads ? threads : 1;
}

#endif
