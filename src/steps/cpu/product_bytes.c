// Products whose right side is bytes, and whose left side is bytes or is quantised to bytes.
//
// Neither side has its zero point subtracted before the multiplication. Instead, the left side's
// row sums correct for the right side's zero point, and the right side's column sums for the
// left's.

#include <string.h>

#include "kernels/copies.h"
#include "steps/cpu/product.h"

enum { SIGN_BIT = 0x80, LINES = MIDGE_PRODUCT_COLUMNS };

// Packing would take longer than so few rows do. They are multiplied by the columns where they are,
// and the sums become the biases of panels whose weights are 0, so that gemm only rescales them.
static bool is_unpacked(const midge_product *product) {
    return product->is_right_transposed && product->rows <= 2;
}

static size_t packed_words(const midge_product_worker *self) {
    return is_unpacked(self->product) ? self->products->step_words : self->words;
}

// The scratch memory holds up to LINES staged rows or columns, and then as many that are still
// bytes.
static uint64_t staged_bytes(const midge_product *product, const midge_kernels *kernels) {
    return (uint64_t)LINES * midge_words_for(&kernels->q8->products, product->depth) *
           MIDGE_WORD_BYTES;
}

static uint64_t spare_bytes(const midge_product *product, const midge_kernels *kernels) {
    return staged_bytes(product, kernels) + (uint64_t)LINES * product->depth;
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

static void pack_rescaler(const midge_product_worker *self, midge_part columns, uint8_t *rescaler) {
    const size_t lanes = self->products->lanes;
    const size_t column_bytes = (size_t)(self->products->header_words - 1) * MIDGE_WORD_BYTES;
    if (self->rescalers)
        memcpy(rescaler,
               self->rescalers + midge_rescaled_column(self->product, columns.first) * column_bytes,
               midge_round_up(columns.count, lanes) * column_bytes);
    if (self->product->type != MIDGE_PRODUCT_HYBRID || !self->bias)
        return;
    for (size_t done = 0; done < columns.count; done += lanes)
        memcpy(rescaler + done * column_bytes + MIDGE_HYBRID_BIASES * lanes * MIDGE_WORD_BYTES,
               self->bias + (columns.first + done) * MIDGE_WORD_BYTES,
               MIDGE_MIN(columns.count - done, lanes) * MIDGE_WORD_BYTES);
}

// Sets each accumulator's first value to its bias, plus factor * (its sum - offset).
static void start_sums(const midge_product_worker *self, midge_part columns, const uint32_t *sums,
                       uint32_t factor, uint32_t offset, uint8_t *panel) {
    uint32_t *starts = (uint32_t *)(void *)panel;
    const uint32_t *bias =
        self->product->type == MIDGE_PRODUCT_HYBRID ? NULL : (const void *)self->bias;
    for (size_t i = 0; i < columns.count; i++)
        starts[i] = factor * (sums[i] - offset) + (bias ? bias[columns.first + i] : 0);
}

// Puts the correction for the left side's zero point into a panel whose columns are `lines`.
static void pack_column_sums(const midge_product_worker *self, midge_part columns,
                             const uint8_t *lines, size_t width, uint8_t *panel) {
    const midge_product *product = self->product;
    const bool is_hybrid = product->type == MIDGE_PRODUCT_HYBRID;
    const uint32_t factor =
        is_hybrid ? 0 : (uint32_t)(left_shortfall(self) - product->left.zero_point);
    const uint32_t offset = product->depth * right_shortfall(self);
    uint32_t sums[MIDGE_PRODUCT_COLUMNS] = {0};
    if (factor || is_hybrid)
        self->kernels->quantized_rows->sum_bytes(&(midge_byte_rows){
            lines, columns.count, product->depth, product->right.flip, .sums = sums});
    start_sums(self, columns, sums, factor, offset, panel);
    const size_t lanes = self->products->lanes;
    for (size_t done = 0; is_hybrid && done < columns.count; done += lanes) {
        uint32_t *to = (uint32_t *)(void *)panel + width +
                       done * (self->products->header_words - 1u) +
                       MIDGE_HYBRID_WEIGHT_SUMS * lanes;
        for (size_t i = 0; i < lanes; i++)
            to[i] = sums[done + i] - offset;
    }
}

static void pack_panel(const midge_product_worker *self, midge_part columns, uint8_t *panel) {
    const midge_product *product = self->product;
    const midge_product_kernels *products = self->products;
    const size_t depth = product->depth, width = midge_round_up(columns.count, products->lanes);
    if (width > columns.count || is_unpacked(product))
        memset(panel, 0, (size_t)midge_panels_bytes(products, (uint32_t)width, packed_words(self)));
    pack_rescaler(self, columns, panel + width * MIDGE_WORD_BYTES);
    if (is_unpacked(product))
        return;

    const uint8_t *lines = self->right + columns.first * depth;
    if (!product->is_right_transposed) {
        lines = unstaged_bytes(self);
        self->kernels->copies->transpose(
            &(midge_move){self->right + columns.first, (ptrdiff_t)product->columns,
                          unstaged_bytes(self), (ptrdiff_t)depth, depth, columns.count},
            1);
    }
    pack_column_sums(self, columns, lines, width, panel);

    const uint8_t flip = product->right.flip ^ right_shortfall(self);
    const size_t line_bytes = self->words * MIDGE_WORD_BYTES;
    if (self->words * products->depth > depth) {
        memset(self->scratch, 0, columns.count * line_bytes);
        for (size_t i = 0; i < columns.count; i++)
            self->kernels->q8->stage(lines + i * depth, depth, flip,
                                     self->scratch + i * line_bytes);
        lines = self->scratch;
    } else if (flip || line_bytes > depth) {
        self->kernels->q8->stage(lines, columns.count * depth, flip, self->scratch);
        lines = self->scratch;
    }
    midge_place_columns(self->kernels, (midge_columns){lines, columns.count, self->words},
                        products->step_words, 0, width,
                        panel + products->header_words * width * MIDGE_WORD_BYTES);
}

static midge_part panel_at(const midge_product_worker *self, size_t done) {
    return (midge_part){self->columns.first + done,
                        MIDGE_MIN(self->columns.count - done, midge_panel_columns(self->products))};
}

static uint8_t *panel_start(const midge_product_worker *self, size_t done) {
    return self->panels +
           done * (self->products->header_words + packed_words(self)) * MIDGE_WORD_BYTES;
}

static void pack(const midge_product_worker *self) {
    for (size_t done = 0; done < self->columns.count; done += midge_panel_columns(self->products))
        pack_panel(self, panel_at(self, done), panel_start(self, done));
}

// The left side -----------------------------------------------------------------------------------

// The format of a row of `gemm`, once that is bytes.
static midge_q8 format_of_row(const midge_product_worker *self, const midge_gemm *gemm,
                              size_t row) {
    if (!gemm->row_formats)
        return self->product->left;
    const uint8_t shortfall = left_shortfall(self);
    return (midge_q8){shortfall, (uint8_t)(gemm->row_formats[row].zero_point + shortfall)};
}

static void multiply_unpacked(const midge_product_worker *self, const midge_gemm *gemm,
                              size_t row) {
    const midge_product *product = self->product;
    const size_t depth = product->depth, half = midge_divide_up(depth, 2);
    const uint8_t *left = gemm->input + row * depth;
    const midge_q8 format = format_of_row(self, gemm, row);
    int16_t *even = (int16_t *)(void *)self->scratch, *odd = even + half;
    memset(odd + half - 1, 0, (1 + 2 * MIDGE_MAX_LANES) * sizeof *odd);
    uint32_t row_sum = 0;
    for (size_t i = 0; i < depth; i++) {
        const int32_t element = midge_q8_load(left[i], format);
        (i % 2 ? odd : even)[i / 2] = (int16_t)element;
        row_sum += (uint32_t)element;
    }
    for (size_t done = 0; done < self->columns.count; done += midge_panel_columns(self->products)) {
        const midge_part columns = panel_at(self, done);
        uint32_t sums[MIDGE_PRODUCT_COLUMNS];
        self->kernels->quantized_rows->sum_bytes(
            &(midge_byte_rows){self->right + columns.first * depth,
                               columns.count,
                               depth,
                               product->right.flip,
                               {even, odd},
                               sums});
        start_sums(self, columns, sums, 1, row_sum * product->right.zero_point,
                   panel_start(self, done));
    }
    midge_gemm rescaling = *gemm;
    rescaling.input = self->scratch;
    rescaling.rows = 1;
    rescaling.run_words = self->products->step_words;
    rescaling.row_formats = gemm->row_formats ? gemm->row_formats + row : NULL;
    rescaling.output += row * gemm->output_stride;
    self->products->gemm(&rescaling);
}

static void multiply_packed(const midge_product_worker *self, midge_gemm gemm) {
    const size_t depth = self->product->depth;
    const uint8_t flip = format_of_row(self, &gemm, 0).flip, shortfall = left_shortfall(self);
    uint32_t terms[MIDGE_PRODUCT_ROWS];
    const uint32_t factor = (uint32_t)(right_shortfall(self) - self->product->right.zero_point);
    if (factor) {
        self->kernels->quantized_rows->sum_bytes(
            &(midge_byte_rows){gemm.input, gemm.rows, depth, flip, .sums = terms});
        for (size_t row = 0; row < gemm.rows; row++)
            terms[row] = factor * (terms[row] -
                                   (uint32_t)depth * format_of_row(self, &gemm, row).zero_point);
        gemm.row_terms = (const int32_t *)terms;
    }

    const size_t padding = self->words * MIDGE_WORD_BYTES - self->row_offsets[1];
    if (flip != shortfall || padding || self->products->depth != MIDGE_WORD_BYTES) {
        self->kernels->q8->stage(gemm.input, gemm.rows * depth, flip ^ shortfall, self->scratch);
        if (padding)
            memset(self->scratch + self->row_offsets[gemm.rows], 0, padding);
        gemm.input = self->scratch;
    }
    self->products->gemm(&gemm);
}

static void multiply(const midge_product_worker *self, midge_gemm *given) {
    midge_gemm gemm = *given;
    midge_row_format formats[MIDGE_PRODUCT_ROWS];
    if (self->product->type == MIDGE_PRODUCT_HYBRID) {
        self->kernels->arrays->quantize_rows(
            &(midge_row_quantization){(const void *)gemm.input, gemm.rows, self->product->depth,
                                      .is_asymmetric = true, .is_unsigned = !left_shortfall(self),
                                      .output = unstaged_bytes(self), .formats = formats});
        gemm.input = unstaged_bytes(self);
        gemm.row_formats = formats;
    }
    if (!is_unpacked(self->product))
        multiply_packed(self, gemm);
    for (size_t row = 0; is_unpacked(self->product) && row < gemm.rows; row++)
        multiply_unpacked(self, &gemm, row);
}

const midge_product_method midge_product_of_bytes = {column_bytes, spare_bytes, pack, multiply};
