// Products whose left side is int16. Their sums may need more than 32 bits, so they are computed in
// parts that fit:
//
// - The depth is cut into *chunks*, each with panels of its own.
// - If the right side is int16 too, the left's high bytes and low bytes are multiplied separately.
//   Rows whose elements add up to little, such as the results of a softmax, do not need that.

#include <string.h>

#include "steps/cpu/product.h"

enum { CHUNK = 256 }; // This many products of a byte and an int16 fit 32 bits.

static size_t chunk_count(const midge_product *product) {
    return midge_divide_up(product->depth, CHUNK);
}

static size_t words_in(size_t elements) {
    return midge_divide_up(elements, 2);
}

static uint64_t column_bytes(const midge_product *product, const midge_kernels *kernels) {
    return ((uint64_t)chunk_count(product) * kernels->q8_wide->products.header_words +
            words_in(product->depth)) *
           MIDGE_WORD_BYTES;
}

// The scratch memory holds the sums of each chunk, and then the staged rows or columns.
static size_t sums_in_chunk(const midge_product *product) {
    return (size_t)2 * MIDGE_MIN(product->rows, MIDGE_PRODUCT_ROWS) * MIDGE_PRODUCT_COLUMNS;
}

static uint64_t sums_bytes(const midge_product *product) {
    return (uint64_t)chunk_count(product) * sums_in_chunk(product) * sizeof(int32_t);
}

static uint64_t spare_bytes(const midge_product *product, const midge_kernels *kernels) {
    (void)kernels;
    const uint64_t lines =
        MIDGE_MAX(2 * MIDGE_MIN(product->rows, MIDGE_PRODUCT_ROWS), MIDGE_MAX_LANES);
    return sums_bytes(product) + lines * words_in(product->depth) * MIDGE_WORD_BYTES;
}

static int16_t *staged_elements(const midge_product_worker *self) {
    return (int16_t *)(void *)(self->scratch + sums_bytes(self->product));
}

// The right side ----------------------------------------------------------------------------------

// Copies consecutive elements of the right matrix, as int16 without a zero point.
static void read_right(const midge_product_worker *self, size_t first, size_t count, int16_t *to) {
    if (self->product->right_bytes == sizeof *to) {
        memcpy(to, self->right + first * sizeof *to, count * sizeof *to);
        return;
    }
    const midge_q8 format = self->product->right;
    const uint8_t *from = self->right + first;
    for (size_t i = 0; i < count; i++)
        to[i] = (int16_t)midge_q8_load(from[i], format);
}

static void pack_from_columns(const midge_product_worker *self, midge_part chunk,
                              midge_part columns, size_t width, uint8_t *weights) {
    const size_t lanes = self->products->lanes, words = words_in(chunk.count);
    int16_t *lines = staged_elements(self);
    for (size_t done = 0; done < columns.count; done += lanes) {
        const size_t count = MIDGE_MIN(columns.count - done, lanes);
        for (size_t i = 0; i < count; i++) {
            lines[2 * words * (i + 1) - 1] = 0;
            read_right(self, (columns.first + done + i) * self->product->depth + chunk.first,
                       chunk.count, lines + 2 * words * i);
        }
        midge_place_columns(self->kernels, (midge_columns){(const uint8_t *)lines, count, words}, 1,
                            done, width, weights);
    }
}

static void pack_from_rows(const midge_product_worker *self, midge_part chunk, midge_part columns,
                           size_t width, int16_t *weights) {
    const size_t stride = self->product->columns;
    for (size_t row = 0; row < chunk.count; row += 2, weights += 2 * width) {
        const size_t first = (chunk.first + row) * stride + columns.first;
        int16_t even[MIDGE_PRODUCT_COLUMNS], odd[MIDGE_PRODUCT_COLUMNS];
        read_right(self, first, columns.count, even);
        if (row + 1 < chunk.count)
            read_right(self, first + stride, columns.count, odd);
        else
            memset(odd, 0, sizeof odd);
        for (size_t i = 0; i < columns.count; i++) {
            weights[2 * i] = even[i];
            weights[2 * i + 1] = odd[i];
        }
    }
}

// Returns the end of the panel.
static uint8_t *pack_panel(const midge_product_worker *self, midge_part chunk, midge_part columns,
                           uint8_t *panel) {
    const size_t width = midge_round_up(columns.count, self->products->lanes);
    const size_t bytes =
        (size_t)midge_panels_bytes(self->products, (uint32_t)width, words_in(chunk.count));
    memset(panel, 0, width > columns.count ? bytes : width * MIDGE_WORD_BYTES);
    uint8_t *weights = panel + self->products->header_words * width * MIDGE_WORD_BYTES;
    if (self->product->is_right_transposed)
        pack_from_columns(self, chunk, columns, width, weights);
    else
        pack_from_rows(self, chunk, columns, width, (int16_t *)(void *)weights);
    return panel + bytes;
}

static midge_part piece_at(size_t first, size_t size, size_t end) {
    return (midge_part){first, MIDGE_MIN(end - first, size)};
}

// For every MIDGE_PRODUCT_COLUMNS columns, the panels of one chunk follow those of the last.
static void pack(const midge_product_worker *self) {
    const size_t depth = self->product->depth, full = midge_panel_columns(self->products);
    const size_t end = self->columns.first + self->columns.count;
    uint8_t *panel = self->panels;
    for (size_t group = self->columns.first; group < end; group += MIDGE_PRODUCT_COLUMNS) {
        const size_t group_end = MIDGE_MIN(group + MIDGE_PRODUCT_COLUMNS, end);
        for (size_t start = 0; start < depth; start += CHUNK) {
            for (size_t first = group; first < group_end; first += full)
                panel = pack_panel(self, piece_at(start, CHUNK, depth),
                                   piece_at(first, full, group_end), panel);
        }
    }
}

// The left side -----------------------------------------------------------------------------------

// Points `gemm` to rows whose sums fit in each chunk. If it splits the rows, it doubles their
// number: the low bytes come first, and then the high bytes.
static void stage_rows(const midge_product_worker *self, midge_gemm *gemm) {
    const size_t count = (size_t)gemm->rows * self->product->depth;
    const int16_t *left = (const void *)gemm->input;
    int16_t *staged = staged_elements(self);
    const bool is_odd = self->product->depth % 2;
    if (is_odd) { // The last word would reach past the end of the input.
        memcpy(staged, left, count * sizeof *left);
        staged[count] = 0;
        gemm->input = (const uint8_t *)staged;
    }
    if (self->product->right_bytes == 1 ||
        self->kernels->quantized_rows->are_rows_within(gemm, INT32_MAX / -INT16_MIN))
        return;
    for (size_t i = 0; i < count; i++) {
        staged[i] = (int16_t)(left[i] & 0xFF);
        staged[count + i] = (int16_t)(left[i] >> 8);
    }
    if (is_odd)
        staged[2 * count] = 0;
    gemm->input = (const uint8_t *)staged;
    gemm->rows *= 2;
}

static void multiply(const midge_product_worker *self, midge_gemm *gemm) {
    const midge_product *product = self->product;
    int32_t *sums = (int32_t *)(void *)self->scratch;
    midge_q16_sums job = {
        .sums = sums,
        .row_stride = MIDGE_PRODUCT_COLUMNS,
        .parts = chunk_count(product),
        .part_stride = sums_in_chunk(product),
        .rows = gemm->rows,
        .rescalers = (const void *)self->rescalers,
        .is_wide = true,
        .format = product->q16_output,
        .output_stride = product->columns,
    };
    int16_t *output = (int16_t *)(void *)gemm->output;
    stage_rows(self, gemm);
    job.high_offset = (gemm->rows - job.rows) * MIDGE_PRODUCT_COLUMNS;
    gemm->output_stride = MIDGE_PRODUCT_COLUMNS * sizeof *sums;

    const uint8_t *rows = gemm->input;
    for (size_t done = 0; done < self->columns.count; done += MIDGE_PRODUCT_COLUMNS) {
        job.columns = MIDGE_MIN(self->columns.count - done, MIDGE_PRODUCT_COLUMNS);
        gemm->columns = (uint32_t)job.columns;
        for (size_t part = 0; part < job.parts; part++) {
            const midge_part chunk = piece_at(part * CHUNK, CHUNK, product->depth);
            gemm->input = rows + chunk.first * sizeof(int16_t);
            gemm->run_words = (uint32_t)words_in(chunk.count);
            gemm->output = (uint8_t *)(sums + part * job.part_stride);
            self->products->gemm(gemm);
            gemm->weights += midge_panels_bytes(self->products, gemm->columns, gemm->run_words);
        }
        job.first_column = midge_rescaled_column(product, self->columns.first + done);
        job.output = output + done;
        self->kernels->quantized_rows->rescale_q16(&job);
    }
}

const midge_product_method midge_product_of_int16 = {column_bytes, spare_bytes, pack, multiply};
