// A matrix product whose right side is packed during the run. A thread packs some of the right
// matrix's columns into its scratch memory, and then multiplies rows of the left matrix by them.

#ifndef MIDGE_STEPS_CPU_PRODUCT_H
#define MIDGE_STEPS_CPU_PRODUCT_H

#include "steps/cpu/panels.h"
#include "steps/cpu/parts.h"
#include "steps/loop.h"

enum {
    MIDGE_PRODUCT_ROWS = 48,    // The most rows that are multiplied at a time.
    MIDGE_PRODUCT_COLUMNS = 64, // Packed columns start at a multiple of this.
};

// The operands of a product, in order. Steps keep them together.
enum {
    MIDGE_PRODUCT_RIGHT,
    MIDGE_PRODUCT_BIAS, // May be omitted. An int16 product has its bias in its rescalers.
    // For bytes, the rescaler of each vector of columns, as a panel holds it. For int16, an array
    // of midge_q16_rescaler. Unless `is_per_channel`, they cover MIDGE_PRODUCT_COLUMNS, and repeat.
    MIDGE_PRODUCT_RESCALERS,
    MIDGE_PRODUCT_OPERANDS
};

typedef enum midge_product_type {
    MIDGE_PRODUCT_F32,
    MIDGE_PRODUCT_Q8,     // The output is bytes, or 32-bit sums with MIDGE_RESCALE_NONE.
    MIDGE_PRODUCT_HYBRID, // Floats times int8.
    MIDGE_PRODUCT_Q16,    // int16 times int8 or int16.
} midge_product_type;

typedef struct midge_product {
    midge_epilogue epilogue;
    midge_q8 left; // These two are for sides that are bytes.
    midge_q8 right;
    midge_q16 q16_output;
    uint32_t rows;
    uint32_t depth;
    uint32_t columns;
    uint32_t most_packed; // The most columns that a thread packs at a time.
    uint8_t type;
    uint8_t left_bytes; // The size of an element.
    uint8_t right_bytes;
    uint8_t output_bytes;
    bool is_right_transposed; // The right matrix is [column, depth].
    bool is_per_channel;
    // Axis 0 is unused. The other axes hold the strides of both sides, counted in whole matrices.
    midge_loop batches;
} midge_product;

// The scratch bytes that one thread needs: a multiple of MIDGE_HEAP_ALIGNMENT.
uint64_t midge_product_scratch_bytes(const midge_product *product, const midge_kernels *kernels);

// The bytes of the panels for `columns` columns.
uint64_t midge_product_panels_bytes(const midge_product *product, const midge_kernels *kernels,
                                    uint32_t columns);

// One thread's work on a product.
typedef struct midge_product_worker {
    const midge_product *product;
    const midge_kernels *kernels;
    const midge_product_kernels *products;
    const uint8_t *matrices; // All the matrices of the right side.
    const uint8_t *bias;
    const uint8_t *rescalers;
    size_t words;         // In a row or a column, as the kernels take it.
    const uint8_t *right; // The matrix that was packed last.
    midge_part columns;   // Which of its columns were packed.
    uint8_t *panels;
    uint8_t *scratch; // What follows the panels.
    // From the first staged row to each of the others. An int16 row may be staged as two.
    uint32_t row_offsets[2 * MIDGE_PRODUCT_ROWS];
} midge_product_worker;

// The product's operands start at position `operands` of the call.
void midge_start_product(midge_product_worker *worker, const midge_product *product,
                         const midge_call *call, size_t operands, uint8_t *scratch);

// Packs columns of the right matrix for the output's matrix number `batch`. Returns the number of
// the left matrix that goes with it.
size_t midge_pack_right(midge_product_worker *worker, size_t batch, midge_part columns);

// Multiplies up to MIDGE_PRODUCT_ROWS consecutive rows by the packed columns. `output` is where the
// first row has the first of those columns.
void midge_multiply_rows(const midge_product_worker *worker, const uint8_t *left, size_t rows,
                         uint8_t *output);

// For product_*.c ---------------------------------------------------------------------------------

// What differs from one type of product to another.
typedef struct midge_product_method {
    uint64_t (*column_bytes)(const midge_product *product, const midge_kernels *kernels);
    // The scratch bytes that follow the panels.
    uint64_t (*spare_bytes)(const midge_product *product, const midge_kernels *kernels);
    void (*pack)(const midge_product_worker *worker);
    // `gemm` describes the product as if the left rows needed no staging.
    void (*multiply)(const midge_product_worker *worker, midge_gemm *gemm);
} midge_product_method;

extern const midge_product_method midge_product_of_bytes, midge_product_of_int16;

// Where `rescalers` has a column.
static inline size_t midge_rescaled_column(const midge_product *product, size_t column) {
    return product->is_per_channel ? column : column % MIDGE_PRODUCT_COLUMNS;
}

#endif
