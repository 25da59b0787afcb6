#include "steps/cpu/panels.h"

#include <string.h>

#include "kernels/copies.h"

void midge_place_columns(const midge_kernels *kernels, midge_columns columns, size_t step_words,
                         size_t first, size_t width, uint8_t *weights) {
    const size_t column_bytes = columns.words * MIDGE_WORD_BYTES,
                 step = step_words * MIDGE_WORD_BYTES;
    const ptrdiff_t stride = (ptrdiff_t)(width * step);
    uint8_t *to = weights + first * step;
    if (step_words == 1) {
        kernels->copies->transpose(&(midge_move){columns.start, (ptrdiff_t)column_bytes, to, stride,
                                                 columns.count, column_bytes},
                                   MIDGE_WORD_BYTES);
        return;
    }
    kernels->copies->copy(
        &(midge_move){columns.start, (ptrdiff_t)step, to, stride, column_bytes / step, step},
        &(midge_planes){columns.count, (ptrdiff_t)column_bytes, (ptrdiff_t)step});
}

void midge_pack_floats(const midge_kernels *kernels, midge_float_matrix matrix, uint8_t *panels) {
    const midge_product_kernels *products = &kernels->f32->products;
    const size_t full = midge_panel_columns(products), size = sizeof(float);
    for (size_t first = 0; first < matrix.columns; first += full) {
        const size_t columns = MIDGE_MIN(matrix.columns - first, full);
        const size_t row_bytes = midge_round_up(columns, products->lanes) * size;
        const uint8_t *from = (const uint8_t *)(matrix.start + first * matrix.column_stride);
        memset(panels, 0, (row_bytes > columns * size ? 1 + matrix.rows : 1) * row_bytes);
        uint8_t *weights = panels + row_bytes;
        if (matrix.column_stride == 1)
            kernels->copies->copy(&(midge_move){from, (ptrdiff_t)(matrix.row_stride * size),
                                                weights, (ptrdiff_t)row_bytes, matrix.rows,
                                                columns * size},
                                  MIDGE_ONE_PLANE);
        else
            kernels->copies->transpose(&(midge_move){from, (ptrdiff_t)(matrix.column_stride * size),
                                                     weights, (ptrdiff_t)row_bytes, columns,
                                                     matrix.rows * size},
                                       MIDGE_WORD_BYTES);
        panels = weights + matrix.rows * row_bytes;
    }
}

const char *midge_gemm_name_f32(const midge_kernels *kernels) {
    return kernels->f32->products.gemm_name;
}

const char *midge_gemm_name_q8(const midge_kernels *kernels) {
    return kernels->q8->products.gemm_name;
}
