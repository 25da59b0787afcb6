// Products of a matrix and a vector, with the DSP extension. The vector is widened a part at a
// time, on the stack, and four rows then share each load from it.

#include "kernels/mcu/kernels.h"

#if MIDGE_MCU_KERNELS == MIDGE_MCU_DSP

#include "kernels/mcu/dsp.h"

enum { PART_COLUMNS = 128, Q16_PART_COLUMNS = 64 }; // The callers for int16 take more stack.

typedef struct {
    // The assembly keeps these on its stack.
    const int32_t *start;
    int32_t *sums;
    uint32_t start_step;  // The bytes from one group's `start` to the next.
    uint32_t to_next_row; // From the end of a group's first row to the start of the next group.
    const int32_t *sums_end;
    uint32_t entry; // At offset 20: where the loop over words starts, in bytes from label 2.
    const pairs *inputs;
    // It keeps these in r10 to r12, and lr.
    uint32_t stride;
    uint32_t three_strides;
    const int8_t *row;
    const pairs *inputs_end;
} rows_job;

#define TIMES_INPUTS(sum, address)                                                                 \
    "ldr.w r7, " address "\n"                                                                      \
    "sxtb16 r6, r7\n"                                                                              \
    "sxtb16 r7, r7, ror #8\n"                                                                      \
    "smlad " sum ", r4, r6, " sum "\n"                                                             \
    "smlad " sum ", r5, r7, " sum "\n"

// clang-format off
#define ROWS_BLOCK                                                                                 \
    "ldrd r4, r5, [r8], #8\n"                                                                      \
    TIMES_INPUTS("r3", "[r12, r11]") TIMES_INPUTS("r2", "[r12, r10, lsl #1]")                      \
    TIMES_INPUTS("r1", "[r12, r10]") TIMES_INPUTS("r0", "[r12], #4")
// clang-format on
enum { ROWS_BLOCK_BYTES = 21 * 4 };

// Sums the first `words` words of the first `rows` rows, which are a multiple of 4. Neither is 0.
// NOLINTBEGIN(readability-non-const-parameter): the assembly writes the sums.
static MIDGE_ALWAYS_INLINE void sum_groups(const int8_t *values, uint32_t rows, uint32_t words,
                                           uint32_t stride, const pairs *inputs,
                                           const int32_t *start, int32_t *sums) {
    // NOLINTEND(readability-non-const-parameter)
    static const int32_t zeros[4] = {0};
    const rows_job job = {
        start ? start : zeros,
        sums,
        start ? sizeof zeros : 0,
        4 * (stride - words),
        sums + rows,
        blocks_skipped(words) * ROWS_BLOCK_BYTES,
        inputs,
        stride,
        3 * stride,
        values,
        inputs + words,
    };
    register const rows_job *r0 __asm__("r0") = &job;
    // clang-format off
    __asm__ volatile(
        MIDGE_ASM_SAVE
        "ldm r0, {r1-r7, r10-r12, lr}\n"
        "push {r1-r7}\n"
        "mov r4, r1\n"
        "1: ldm r4, {r0-r3}\n"
        "ldrd r5, r8, [sp, #20]\n"
        MIDGE_DSP_ENTER_LOOP("r5") ROWS_BLOCK ROWS_BLOCK ROWS_BLOCK ROWS_BLOCK
        "cmp r8, lr\n"
        "bne 2b\n"
        "ldm sp, {r4-r8}\n"
        "stm r5!, {r0-r3}\n"
        "add r4, r6\n"
        "add r12, r7\n"
        "strd r4, r5, [sp]\n"
        "cmp r5, r8\n"
        "bne 1b\n"
        "add sp, #28\n"
        MIDGE_ASM_RESTORE
        : "+r"(r0) : : MIDGE_ASM_CLOBBERS);
    // clang-format on
}

// Sums `columns` columns from `values` on, which are at most PART_COLUMNS.
static void sum_part(const midge_mcu_matrix *matrix, const int8_t *values, uint32_t columns,
                     const pairs *inputs, const int32_t *start, int32_t *sums) {
    const uint32_t rows = matrix->rows, stride = matrix->stride;
    const uint32_t words = columns / 4, rest = columns % 4;
    const uint32_t grouped = words && can_load_words(values, stride) ? rows / 4 * 4 : 0;
    if (grouped)
        sum_groups(values, grouped, words, stride, inputs, start, sums);
    for (uint32_t row = grouped; row < rows; row++) {
        uint32_t sum = start ? (uint32_t)start[row] : 0;
        for (uint32_t i = 0; i < words; i++)
            sum = multiply_add(inputs[i], widen(load_word(values + row * stride + 4 * i)), sum);
        sums[row] = (int32_t)sum;
    }
    for (uint32_t i = 0; i < rest; i++) {
        const pairs last = inputs[words];
        const int32_t input = (int16_t)((i == 1 ? last.odd : last.even) >> (i == 2 ? 16 : 0));
        const int8_t *weight = values + 4 * words + i;
        uint32_t *sum = (uint32_t *)sums, *end = sum + rows;
        do {
            *sum += (uint32_t)(input * *weight);
            weight += stride;
        } while (++sum != end);
    }
}

// The last part takes up to 3 columns more, so that it is never just a part of a word.
static MIDGE_ALWAYS_INLINE uint32_t next_part(uint32_t columns_left, uint32_t usual) {
    return columns_left < usual + 4 ? columns_left : usual;
}

void midge_mcu_sum_rows_q8(const midge_mcu_matrix *matrix, const int8_t *vector, int32_t zero_point,
                           const int32_t *start, int32_t *sums) {
    pairs inputs[PART_COLUMNS / 4 + 1];
    for (uint32_t done = 0, columns; done < matrix->columns; done += columns, start = sums) {
        columns = next_part(matrix->columns - done, PART_COLUMNS);
        widen_q8(vector + done, columns, zero_point, inputs, 1);
        sum_part(matrix, matrix->values + done, columns, inputs, start, sums);
    }
}

void midge_mcu_sum_rows_q16(const midge_mcu_matrix *matrix, const int16_t *vector,
                            const int32_t *start, int32_t *sums) {
    pairs inputs[Q16_PART_COLUMNS / 4 + 1];
    for (uint32_t done = 0, columns; done < matrix->columns; done += columns, start = sums) {
        columns = next_part(matrix->columns - done, Q16_PART_COLUMNS);
        widen_q16(vector + done, columns, inputs, 1);
        sum_part(matrix, matrix->values + done, columns, inputs, start, sums);
    }
}

void midge_mcu_sum_row_pairs(const midge_mcu_matrix *matrix, const int8_t *vectors,
                             int32_t zero_point, const int32_t *start, int32_t *sums) {
    const midge_mcu_matrix own = *matrix;
    const int32_t offset = offset_for(zero_point);
    const uint32_t rest = own.columns % 4;
    for (uint32_t i = 0; i < own.rows; i++) {
        const int8_t *row = own.values + i * own.stride, *inputs = vectors + i * own.stride;
        const int8_t *end = row + own.columns - rest;
        uint32_t sum = start ? (uint32_t)start[i] : 0;
        if (row != end) {
            do {
                sum = multiply_add(widen_and_add(load_word(inputs), offset), widen(load_word(row)),
                                   sum);
                inputs += 4;
            } while ((row += 4) != end);
        }
        if (rest)
            sum = multiply_add(widen_and_add(load_short_word(inputs, rest), offset),
                               widen(load_short_word(row, rest)), sum);
        sums[i] = (int32_t)sum;
    }
}

int64_t midge_mcu_dot_q16(const int16_t *a, const int16_t *b, size_t count) {
    int64_t sum = count % 2 ? a[count - 1] * b[count - 1] : 0;
    for (const int16_t *end = a + count / 2 * 2; a != end; a += 2, b += 2)
        __asm__("smlald %Q0, %R0, %1, %2" : "+r"(sum) : "r"(load_word(a)), "r"(load_word(b)));
    return sum;
}

#endif
