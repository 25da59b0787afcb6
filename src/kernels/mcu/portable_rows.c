// Products of a matrix and a vector, in plain C. Four rows share each load from the vector.
// Accumulators are unsigned, so that overflow wraps as it does in the assembly.

#include "kernels/mcu/kernels.h"

#if MIDGE_MCU_KERNELS == MIDGE_MCU_PORTABLE

static MIDGE_ALWAYS_INLINE int32_t vector_element(const void *vector, bool is_q16, size_t index) {
    return is_q16 ? ((const int16_t *)vector)[index] : ((const int8_t *)vector)[index];
}

static MIDGE_ALWAYS_INLINE int32_t sum_one_row(const int8_t *row, uint32_t columns,
                                               const void *vector, bool is_q16, int32_t zero_point,
                                               int32_t start) {
    uint32_t sum = (uint32_t)start;
    for (size_t i = 0; i < columns; i++)
        sum += (uint32_t)((vector_element(vector, is_q16, i) - zero_point) * row[i]);
    return (int32_t)sum;
}

static MIDGE_ALWAYS_INLINE void sum_four_rows_at_a_time(const midge_mcu_matrix *matrix,
                                                        const void *vector, bool is_q16,
                                                        int32_t zero_point, const int32_t *start,
                                                        int32_t *sums) {
    const midge_mcu_matrix own = *matrix;
    const size_t stride = own.stride;
    size_t row = 0;
    for (; row + 4 <= own.rows; row += 4) {
        const int8_t *weights = own.values + row * stride;
        uint32_t a = 0, b = 0, c = 0, d = 0;
        if (start) {
            a = (uint32_t)start[row], b = (uint32_t)start[row + 1];
            c = (uint32_t)start[row + 2], d = (uint32_t)start[row + 3];
        }
        size_t i = 0;
        do {
            const int32_t input = vector_element(vector, is_q16, i) - zero_point;
            a += (uint32_t)(input * weights[0]);
            b += (uint32_t)(input * weights[stride]);
            c += (uint32_t)(input * weights[2 * stride]);
            d += (uint32_t)(input * weights[3 * stride]);
            weights++;
        } while (++i != own.columns);
        sums[row] = (int32_t)a, sums[row + 1] = (int32_t)b;
        sums[row + 2] = (int32_t)c, sums[row + 3] = (int32_t)d;
    }
    for (; row < own.rows; row++)
        sums[row] = sum_one_row(own.values + row * stride, own.columns, vector, is_q16, zero_point,
                                start ? start[row] : 0);
}

void midge_mcu_sum_rows_q8(const midge_mcu_matrix *matrix, const int8_t *vector, int32_t zero_point,
                           const int32_t *start, int32_t *sums) {
    sum_four_rows_at_a_time(matrix, vector, false, zero_point, start, sums);
}

void midge_mcu_sum_rows_q16(const midge_mcu_matrix *matrix, const int16_t *vector,
                            const int32_t *start, int32_t *sums) {
    sum_four_rows_at_a_time(matrix, vector, true, 0, start, sums);
}

void midge_mcu_sum_row_pairs(const midge_mcu_matrix *matrix, const int8_t *vectors,
                             int32_t zero_point, const int32_t *start, int32_t *sums) {
    for (size_t row = 0; row < matrix->rows; row++)
        sums[row] =
            sum_one_row(matrix->values + row * matrix->stride, matrix->columns,
                        vectors + row * matrix->stride, false, zero_point, start ? start[row] : 0);
}

int64_t midge_mcu_dot_q16(const int16_t *a, const int16_t *b, size_t count) {
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (int32_t)(a[i] * b[i]);
    return sum;
}

#endif
