#include "steps/cpu/panels.h"

void midge_place_columns(const midge_array_kernels *kernels, midge_columns columns,
                         size_t step_words, size_t first, size_t width, uint8_t *weights) {
    const size_t column_bytes = columns.words * MIDGE_WORD_BYTES,
                 step = step_words * MIDGE_WORD_BYTES;
    const ptrdiff_t stride = (ptrdiff_t)(width * step);
    uint8_t *to = weights + first * step;
    if (step_words == 1) {
        kernels->transpose_words(&(midge_move){columns.start, (ptrdiff_t)column_bytes, to, stride,
                                               columns.count, column_bytes});
        return;
    }
    for (size_t i = 0; i < columns.count; i++)
        kernels->copy_rows(&(midge_move){columns.start + i * column_bytes, (ptrdiff_t)step,
                                         to + i * step, stride, column_bytes / step, step});
}

const char *midge_gemm_name_f32(const midge_kernels *kernels) {
    return kernels->f32->products.gemm_name;
}

const char *midge_gemm_name_q8(const midge_kernels *kernels) {
    return kernels->q8->products.gemm_name;
}
