#include "steps/cpu/product.h"

#include <string.h>

#include "base/memory.h"

// Floats ------------------------------------------------------------------------------------------

// Packing reads and writes the whole matrix, which so few rows would not repay.
static bool is_unpacked(const midge_product *product) {
    return product->rows <= 4;
}

static uint64_t float_column_bytes(const midge_product *product, const midge_kernels *kernels) {
    return (kernels->f32->products.header_words + (uint64_t)product->depth) * sizeof(float);
}

static uint64_t no_spare_bytes(const midge_product *product, const midge_kernels *kernels) {
    (void)product, (void)kernels;
    return 0;
}

static midge_float_matrix float_columns(const midge_product_worker *self) {
    const midge_product *product = self->product;
    const size_t column_stride = product->is_right_transposed ? product->depth : 1;
    return (midge_float_matrix){(const float *)(const void *)self->right +
                                    self->columns.first * column_stride,
                                product->depth, self->columns.count,
                                product->is_right_transposed ? 1 : product->columns, column_stride};
}

static void pack_floats(const midge_product_worker *self) {
    if (is_unpacked(self->product))
        return;
    midge_pack_floats(self->kernels, float_columns(self), self->panels);
    const size_t full = midge_panel_columns(self->products);
    for (size_t done = 0; self->bias && done < self->columns.count; done += full)
        memcpy(self->panels + midge_panels_bytes(self->products, (uint32_t)done, self->words),
               self->bias + (self->columns.first + done) * sizeof(float),
               MIDGE_MIN(self->columns.count - done, full) * sizeof(float));
}

static void multiply_floats(const midge_product_worker *self, midge_gemm *gemm) {
    const midge_product *product = self->product;
    if (!is_unpacked(product)) {
        self->products->gemm(gemm);
        return;
    }
    float *output = (float *)(void *)gemm->output;
    self->kernels->arrays->multiply_unpacked(
        &(midge_unpacked_product){(const void *)gemm->input, product->depth, gemm->rows,
                                  float_columns(self), output, product->columns});
    const midge_range range = product->epilogue.range;
    const float *bias = (const void *)self->bias;
    for (size_t row = 0; row < gemm->rows; row++, output += product->columns) {
        for (size_t i = 0; bias && i < self->columns.count; i++)
            output[i] += bias[self->columns.first + i];
        for (size_t i = 0; i < self->columns.count; i++)
            output[i] = midge_range_clamp(output[i], range);
    }
}

// Any type ----------------------------------------------------------------------------------------

static const midge_product_method *method_of(const midge_product *product) {
    static const midge_product_method floats = {float_column_bytes, no_spare_bytes, pack_floats,
                                                multiply_floats};
    if (product->type == MIDGE_PRODUCT_F32)
        return &floats;
    return product->type == MIDGE_PRODUCT_Q16 ? &midge_product_of_int16 : &midge_product_of_bytes;
}

static uint64_t aligned(uint64_t bytes) {
    return (bytes + MIDGE_HEAP_ALIGNMENT - 1) / MIDGE_HEAP_ALIGNMENT * MIDGE_HEAP_ALIGNMENT;
}

uint64_t midge_product_panels_bytes(const midge_product *product, const midge_kernels *kernels,
                                    uint32_t columns) {
    return aligned(midge_round_up(columns, kernels->f32->products.lanes) *
                   method_of(product)->column_bytes(product, kernels));
}

uint64_t midge_product_scratch_bytes(const midge_product *product, const midge_kernels *kernels) {
    return midge_product_panels_bytes(product, kernels, product->most_packed) +
           aligned(method_of(product)->spare_bytes(product, kernels));
}

void midge_start_product(midge_product_worker *worker, const midge_product *product,
                         const midge_call *call, size_t operands, uint8_t *scratch) {
    const midge_kernels *kernels = call->context->kernels;
    worker->product = product;
    worker->kernels = kernels;
    worker->products = product->type == MIDGE_PRODUCT_F32   ? &kernels->f32->products
                       : product->type == MIDGE_PRODUCT_Q16 ? &kernels->q8_wide->products
                                                            : &kernels->q8->products;
    worker->matrices = midge_call_operand(call, operands + MIDGE_PRODUCT_RIGHT);
    worker->bias = midge_call_operand(call, operands + MIDGE_PRODUCT_BIAS);
    worker->rescalers = midge_call_operand(call, operands + MIDGE_PRODUCT_RESCALERS);
    worker->words = midge_words_for(worker->products, product->depth);
    worker->right = NULL;
    worker->panels = scratch;
    worker->scratch = scratch + midge_product_panels_bytes(product, kernels, product->most_packed);
    // Rows are not padded. The last word of one may reach into the next, but there it meets the
    // zeros that pad each column.
    const uint32_t row_bytes = product->depth * MIDGE_WORD_BYTES / worker->products->depth;
    for (uint32_t row = 0; row < MIDGE_COUNT(worker->row_offsets); row++)
        worker->row_offsets[row] = row * row_bytes;
}

size_t midge_pack_right(midge_product_worker *worker, size_t batch, midge_part columns) {
    const midge_product *product = worker->product;
    const midge_cursor at = midge_cursor_at(&product->batches, batch);
    const uint8_t *right = worker->matrices + (size_t)at.offsets[1] * product->depth *
                                                  product->columns * product->right_bytes;
    // Consecutive products may share their right matrix.
    if (right != worker->right || columns.first != worker->columns.first) {
        worker->right = right;
        worker->columns = columns;
        method_of(product)->pack(worker);
    }
    return (size_t)at.offsets[0];
}

void midge_multiply_rows(const midge_product_worker *worker, const uint8_t *left, size_t rows,
                         uint8_t *output) {
    const midge_product *product = worker->product;
    midge_gemm gemm = {
        .input = left,
        .row_offsets = worker->row_offsets,
        .run_offsets = worker->row_offsets,
        .rows = (uint32_t)rows,
        .runs = 1,
        .run_words = (uint32_t)worker->words,
        .columns = (uint32_t)worker->columns.count,
        .weights = worker->panels,
        .output_stride = (size_t)product->columns * product->output_bytes,
        .epilogue = product->epilogue,
    };
    gemm.output = output;
    method_of(product)->multiply(worker, &gemm);
}
