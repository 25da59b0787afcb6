// Products whose right side is bytes, and whose left side is bytes or is quantised to bytes.
//
// Neither side has its zero point subtracted before the multiplication. Instead, the left side's
// row sums correct for the right side's zero point, and the right side's column sums for the
// left's.

#include <string.h>

#include "steps/cpu/product.h"

enum { SIGN_BIT = 0x80 };

// The scratch memory holds MIDGE_PRODUCT_ROWS staged rows or columns, and then as many that are
// still bytes.
static uint64_t staged_bytes(const midge_product *product, const midge_kernels *kernels) {
    return (uint64_t)MIDGE_PRODUCT_ROWS * midge_words_for(&kernels->q8->products, product->depth) *
           MIDGE_WORD_BYTES;
}

static uint64_t spare_bytes(const midge_product *product, const midge_kernels *kernels) {
    return staged_bytes(product, kernels) + (uint64_t)MIDGE_PRODUCT_ROWS * product->depth;
}

static uint64_t column_bytes(const midge_product *product, const midge_kernels *kernels) {
    const midge_product_kernels *products = &kernels->q8->products;
    return (products->header_words + (uint64_t)midge_words_for(products, product->depth)) *
           MIDGE_WORD_BYTES;
}

static uint8_t *unstaged_bytes(const midge_product_worker *self) {
    return self->scratch + staged_bytes(self->product, self->kernels);
}

// Formats describe bytes as unsigned. These say how much lower the kernels' elements are.
static uint8_t left_shortfall(const midge_product_worker *self) {
    return self->kernels->q8->has_signed_inputs ? SIGN_BIT : 0;
}

static uint8_t right_shortfall(const midge_product_worker *self) {
    return self->products->depth == MIDGE_WORD_BYTES ? SIGN_BIT : 0;
}

// The right side ----------------------------------------------------------------------------------

// Fills in the biases and the rescaler of one vector of a panel, whose columns are `lines`.
static void pack_header(const midge_product_worker *self, midge_part columns, const uint8_t *lines,
                        uint8_t *biases, uint8_t *rescaler) {
    const midge_product *product = self->product;
    const size_t vector_bytes = (size_t)self->products->lanes * MIDGE_WORD_BYTES;
    const size_t column_rescaler = (size_t)(self->products->header_words - 1) * MIDGE_WORD_BYTES;
    if (self->rescalers)
        memcpy(rescaler,
               self->rescalers + midge_rescaled_column(product, columns.first) * column_rescaler,
               self->products->lanes * column_rescaler);

    uint32_t sums[MIDGE_MAX_LANES] = {0}, starts[MIDGE_MAX_LANES] = {0};
    self->kernels->quantized_rows->sum_bytes(lines, columns.count, product->depth,
                                             product->right.flip, sums);
    if (self->bias)
        memcpy(starts, self->bias + columns.first * MIDGE_WORD_BYTES,
               columns.count * MIDGE_WORD_BYTES);
    for (size_t i = 0; i < MIDGE_MAX_LANES; i++)
        sums[i] -= product->depth * right_shortfall(self);
    if (product->type == MIDGE_PRODUCT_HYBRID) {
        memcpy(rescaler + MIDGE_HYBRID_WEIGHT_SUMS * vector_bytes, sums, vector_bytes);
        memcpy(rescaler + MIDGE_HYBRID_BIASES * vector_bytes, starts, vector_bytes);
        memset(biases, 0, vector_bytes);
        return;
    }
    for (size_t i = 0; i < MIDGE_MAX_LANES; i++)
        starts[i] -= sums[i] * (uint32_t)(product->left.zero_point - left_shortfall(self));
    memcpy(biases, starts, vector_bytes);
}

// Packs up to a vector of columns, which go `done` columns into a panel that is `width` wide.
static void pack_vector(const midge_product_worker *self, midge_part columns, size_t done,
                        size_t width, uint8_t *panel) {
    const midge_product *product = self->product;
    const midge_product_kernels *products = self->products;
    const size_t depth = product->depth, line_bytes = self->words * MIDGE_WORD_BYTES;
    const uint8_t *lines = self->right + columns.first * depth;
    if (!product->is_right_transposed) {
        lines = unstaged_bytes(self);
        self->kernels->arrays->transpose_bytes(
            &(midge_move){self->right + columns.first, (ptrdiff_t)product->columns,
                          unstaged_bytes(self), (ptrdiff_t)depth, depth, columns.count});
    }
    pack_header(self, columns, lines, panel + done * MIDGE_WORD_BYTES,
                panel + (width + done * (products->header_words - 1u)) * MIDGE_WORD_BYTES);

    const uint8_t flip = product->right.flip ^ right_shortfall(self);
    const bool has_padding = self->words * products->depth > depth;
    if (has_padding || columns.count < products->lanes)
        memset(self->scratch, 0, products->lanes * line_bytes);
    for (size_t i = 0; i < (has_padding ? columns.count : 1); i++)
        self->kernels->q8->stage(lines + i * depth, has_padding ? depth : columns.count * depth,
                                 flip, self->scratch + i * line_bytes);
    midge_place_columns(self->kernels->arrays,
                        (midge_columns){self->scratch, products->lanes, self->words},
                        products->step_words, done, width,
                        panel + products->header_words * width * MIDGE_WORD_BYTES);
}

static void pack(const midge_product_worker *self) {
    const size_t lanes = self->products->lanes, full = midge_panel_columns(self->products);
    uint8_t *panel = self->panels;
    for (size_t first = 0; first < self->columns.count; first += full) {
        const size_t count = MIDGE_MIN(self->columns.count - first, full);
        for (size_t done = 0; done < count; done += lanes)
            pack_vector(
                self,
                (midge_part){self->columns.first + first + done, MIDGE_MIN(count - done, lanes)},
                done, midge_round_up(count, lanes), panel);
        panel += midge_panels_bytes(self->products, (uint32_t)count, self->words);
    }
}

// The left side -----------------------------------------------------------------------------------

static void multiply(const midge_product_worker *self, midge_gemm *shared_gemm) {
    const midge_product *product = self->product;
    const size_t depth = product->depth, shortfall = left_shortfall(self);
    midge_gemm gemm = *shared_gemm;
    midge_row_format formats[MIDGE_PRODUCT_ROWS];
    const bool is_hybrid = product->type == MIDGE_PRODUCT_HYBRID;
    if (is_hybrid) {
        self->kernels->arrays->quantize_rows(&(midge_row_quantization){
            (const void *)gemm.input, gemm.rows, depth, .is_asymmetric = true,
            .is_unsigned = !shortfall, .output = unstaged_bytes(self), .formats = formats});
        gemm.input = unstaged_bytes(self);
        gemm.row_formats = formats;
    }
    const uint8_t flip = is_hybrid ? (uint8_t)shortfall : product->left.flip;

    uint32_t terms[MIDGE_PRODUCT_ROWS];
    const uint32_t factor = (uint32_t)(right_shortfall(self) - product->right.zero_point);
    if (factor) {
        self->kernels->quantized_rows->sum_bytes(gemm.input, gemm.rows, depth, flip, terms);
        for (size_t row = 0; row < gemm.rows; row++) {
            const uint32_t zero_point =
                is_hybrid ? (uint32_t)formats[row].zero_point + (uint32_t)shortfall
                          : product->left.zero_point;
            terms[row] = factor * (terms[row] - (uint32_t)depth * zero_point);
        }
        gemm.row_terms = (const int32_t *)terms;
    }

    const size_t padding = self->words * MIDGE_WORD_BYTES - self->row_offsets[1];
    if (flip != shortfall || padding || self->products->depth != MIDGE_WORD_BYTES) {
        self->kernels->q8->stage(gemm.input, gemm.rows * depth, (uint8_t)(flip ^ shortfall),
                                 self->scratch);
        memset(self->scratch + self->row_offsets[gemm.rows], 0, padding);
        gemm.input = self->scratch;
    }
    self->products->gemm(&gemm);
}

const midge_product_method midge_product_of_bytes = {column_bytes, spare_bytes, pack, multiply};
