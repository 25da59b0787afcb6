#include "steps/cpu/matmul.h"

#include <string.h>

#include "steps/cpu/panels.h"
#include "steps/cpu/parts.h"

enum { TILE_ROWS = 48, SIGN_BIT = 0x80 };

static const midge_product_kernels *products_of(const midge_matmul_params *params,
                                                const midge_kernels *kernels) {
    return params->is_float ? &kernels->f32->products : &kernels->q8->products;
}

// The scratch memory holds the packed panels. For int8 it also holds up to TILE_ROWS staged rows or
// columns, and then one vector's worth of columns, transposed but still as bytes.
uint64_t midge_matmul_scratch_bytes(const midge_matmul_params *params,
                                    const midge_kernels *kernels) {
    const midge_product_kernels *products = products_of(params, kernels);
    const uint64_t words = midge_words_for(products, params->depth);
    const uint64_t staged =
        TILE_ROWS * words * MIDGE_WORD_BYTES + (uint64_t)products->lanes * params->depth;
    return midge_panels_bytes(products, params->columns, words) + (params->is_float ? 0 : staged);
}

typedef struct {
    const midge_matmul_params *params;
    const midge_kernels *kernels;
    const midge_product_kernels *products;
    const uint8_t *right;
    size_t words;
    uint8_t *staged;
} product;

// Floats ------------------------------------------------------------------------------------------

static void pack_floats(const product *self, uint8_t *panels) {
    const size_t depth = self->params->depth, columns = self->params->columns;
    const bool is_transposed = self->params->is_right_transposed;
    midge_pack_floats(self->kernels,
                      (midge_float_matrix){(const void *)self->right, depth, columns,
                                           is_transposed ? 1 : columns, is_transposed ? depth : 1},
                      panels);
}

// int8 --------------------------------------------------------------------------------------------
//
// Neither side has its zero point subtracted before the multiplication. Instead, the left side's
// row sums correct for the right side's zero point, and the right side's column sums for the
// left's.

typedef struct {
    uint8_t flip;       // XORed with each int8 value to stage it.
    int32_t zero_point; // The zero point of the staged values.
} staging;

static staging staging_for(midge_q8 format, bool is_signed) {
    return is_signed ? (staging){0, format.zero_point + INT8_MIN}
                     : (staging){SIGN_BIT, format.zero_point};
}

static staging left_staging(const product *self) {
    return staging_for(self->params->left, self->kernels->q8->has_signed_inputs);
}

static staging right_staging(const product *self) {
    return staging_for(self->params->right, self->products->depth == MIDGE_WORD_BYTES);
}

// Stages a row or a column, and returns the sum of its elements as they are staged.
static uint32_t stage_line(const product *self, const uint8_t *line, size_t number, staging how) {
    const size_t depth = self->params->depth, bytes = self->words * MIDGE_WORD_BYTES;
    const size_t used = depth * MIDGE_WORD_BYTES / self->products->depth;
    self->kernels->q8->stage(line, depth, how.flip, self->staged + number * bytes);
    memset(self->staged + number * bytes + used, 0, bytes - used);
    uint32_t sum = 0;
    for (size_t i = 0; i < depth; i++)
        sum += (uint8_t)(line[i] ^ SIGN_BIT);
    return sum - (uint32_t)depth * (SIGN_BIT - (uint32_t)how.flip);
}

static void pack_byte_panel(const product *self, midge_part columns, size_t width, uint8_t *panel) {
    const midge_product_kernels *products = self->products;
    const size_t depth = self->params->depth, lanes = products->lanes;
    const size_t rescaler_words = products->header_words - 1u;
    uint8_t *transposed = self->staged + TILE_ROWS * self->words * MIDGE_WORD_BYTES;
    midge_multiplier multipliers[MIDGE_MAX_LANES];
    for (size_t lane = 0; lane < lanes; lane++)
        multipliers[lane] = self->params->multiplier;
    if (width > columns.count)
        memset(panel, 0, (size_t)midge_panels_bytes(products, (uint32_t)width, self->words));

    for (size_t done = 0; done < columns.count; done += lanes) {
        const size_t count = MIDGE_MIN(columns.count - done, lanes), first = columns.first + done;
        const uint8_t *lines =
            self->params->is_right_transposed ? self->right + first * depth : transposed;
        if (!self->params->is_right_transposed)
            self->kernels->arrays->transpose_bytes(
                &(midge_move){self->right + first, (ptrdiff_t)self->params->columns, transposed,
                              (ptrdiff_t)depth, depth, count});
        for (size_t i = 0; i < count; i++)
            ((uint32_t *)(void *)panel)[done + i] =
                (uint32_t)-left_staging(self).zero_point *
                stage_line(self, lines + i * depth, i, right_staging(self));
        self->kernels->q8->pack_rescaler(multipliers, panel + (width + done * rescaler_words) *
                                                                  MIDGE_WORD_BYTES);
        midge_place_columns(self->kernels->arrays,
                            (midge_columns){self->staged, count, self->words}, products->step_words,
                            done, width, panel + products->header_words * width * MIDGE_WORD_BYTES);
    }
}

static void pack_bytes(const product *self, uint8_t *panel) {
    const size_t full = midge_panel_columns(self->products);
    for (size_t first = 0; first < self->params->columns; first += full) {
        const midge_part columns = {first, MIDGE_MIN(self->params->columns - first, full)};
        const size_t width = midge_round_up(columns.count, self->products->lanes);
        pack_byte_panel(self, columns, width, panel);
        panel += midge_panels_bytes(self->products, (uint32_t)width, self->words);
    }
}

static void stage_rows(const product *self, midge_gemm *gemm, int32_t *terms) {
    const staging left = left_staging(self);
    const uint32_t depth = self->params->depth;
    for (size_t row = 0; row < gemm->rows; row++) {
        const uint32_t sum = stage_line(self, gemm->input + row * depth, row, left) -
                             depth * (uint32_t)left.zero_point;
        terms[row] = (int32_t)((uint32_t)-right_staging(self).zero_point * sum);
    }
    gemm->input = self->staged;
    gemm->row_terms = terms;
}

// Steps -------------------------------------------------------------------------------------------

static void multiply(const void *job, uint32_t task, uint32_t worker) {
    const midge_call *call = job;
    if (!midge_should_continue(call))
        return;
    const midge_matmul_params *params = call->params;
    const size_t number = task / params->row_parts, size = params->is_float ? sizeof(float) : 1;
    const midge_cursor batch = midge_cursor_at(&params->batches, number);
    const size_t row_bytes = params->depth * size;
    const uint8_t *left = midge_call_operand(call, MIDGE_MATMUL_LEFT);
    const uint8_t *right = midge_call_operand(call, MIDGE_MATMUL_RIGHT);
    uint8_t *output = midge_call_operand(call, MIDGE_MATMUL_OUTPUT);
    uint8_t *panels = (uint8_t *)midge_call_operand(call, MIDGE_MATMUL_SCRATCH) +
                      (size_t)worker * params->worker_bytes;

    product self = {params, call->context->kernels, products_of(params, call->context->kernels),
                    right + (size_t)batch.offsets[1] * params->columns * row_bytes};
    self.words = midge_words_for(self.products, params->depth);
    self.staged = panels + midge_panels_bytes(self.products, params->columns, self.words);
    (params->is_float ? pack_floats : pack_bytes)(&self, panels);

    const midge_part rows = midge_part_of(params->rows, self.products->tile_rows, params->row_parts,
                                          task % params->row_parts);
    uint32_t offsets[TILE_ROWS];
    int32_t terms[TILE_ROWS];
    for (size_t i = 0; i < TILE_ROWS; i++)
        offsets[i] = (uint32_t)(i * self.words * MIDGE_WORD_BYTES);
    for (size_t row = rows.first; row < rows.first + rows.count && midge_should_continue(call);
         row += TILE_ROWS) {
        const size_t first = (number * params->rows + row) * params->columns;
        midge_gemm gemm = {
            .input = left + ((size_t)batch.offsets[0] * params->rows + row) * row_bytes,
            .row_offsets = offsets,
            .run_offsets = offsets,
            .rows = (uint32_t)MIDGE_MIN(rows.first + rows.count - row, TILE_ROWS),
            .runs = 1,
            .run_words = (uint32_t)self.words,
            .columns = params->columns,
            .weights = panels,
            .output = output + first * size,
            .output_stride = params->columns * size,
            .epilogue = params->epilogue,
        };
        if (!params->is_float)
            stage_rows(&self, &gemm, terms);
        self.products->gemm(&gemm);
        midge_run_maps(call, worker, first, (size_t)gemm.rows * gemm.columns);
    }
}

static midge_status run(const midge_call *call) {
    const midge_matmul_params *params = call->params;
    midge_parallel_for(params->is_parallel ? call->context->parallel : NULL, multiply, call,
                       params->products * params->row_parts);
    return MIDGE_OK;
}

const midge_step_kind midge_step_matmul_f32 = {run, "matmul_f32", MIDGE_MATMUL_OPERANDS, true,
                                               midge_gemm_name_f32};
const midge_step_kind midge_step_matmul_q8 = {run, "matmul_q8", MIDGE_MATMUL_OPERANDS, true,
                                              midge_gemm_name_q8};
