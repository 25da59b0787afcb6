// Products of a matrix and a vector, with Helium. They take two rows at a time.

#include "kernels/mcu/kernels.h"

#if MIDGE_MCU_KERNELS == MIDGE_MCU_HELIUM

#include "kernels/mcu/helium.h"

typedef enum { BYTES, BYTES_WITH_ZERO_POINT, HALFWORDS } vector_type;

// Accumulators must be in even-numbered registers, which the constraint "Te" asks for. A widening
// load takes only a low register, which is what "l" asks for.
#define ROW_OPERANDS                                                                               \
    [a] "+&Te"(a), [b] "+&Te"(b), [row_a] "+&l"(row_a), [row_b] "+&l"(row_b), [inputs] "+&r"(inputs)

typedef struct {
    uint32_t a, b;
} two_sums;

static MIDGE_ALWAYS_INLINE two_sums sum_two_rows(const int8_t *row_a, const int8_t *row_b,
                                                 uint32_t columns, const void *inputs,
                                                 vector_type type, int32_t zero_point,
                                                 two_sums start) {
    uint32_t a = start.a, b = start.b;
    if (type == BYTES) {
        __asm__("dlstp.8 lr, %[columns]\n"
                "1: vldrb.8 q0, [%[inputs]], #16\n"
                "vldrb.8 q1, [%[row_a]], #16\n"
                "vmladava.s8 %[a], q0, q1\n"
                "vldrb.8 q1, [%[row_b]], #16\n"
                "vmladava.s8 %[b], q0, q1\n"
                "letp lr, 1b"
                : ROW_OPERANDS
                : [columns] "r"(columns)
                : "lr", "q0", "q1", "memory");
    } else if (type == BYTES_WITH_ZERO_POINT) {
        // Inputs less their zero point do not fit in bytes, so each row's sum corrects for it.
        uint32_t total_a = columns, total_b = 0;
        __asm__("mov lr, %[total_a]\n"
                "mov %[total_a], #0\n"
                "dlstp.8 lr, lr\n"
                "1: vldrb.8 q1, [%[row_a]], #16\n"
                "vaddva.s8 %[total_a], q1\n"
                "vldrb.8 q0, [%[inputs]], #16\n"
                "vmladava.s8 %[a], q0, q1\n"
                "vldrb.8 q1, [%[row_b]], #16\n"
                "vaddva.s8 %[total_b], q1\n"
                "vmladava.s8 %[b], q0, q1\n"
                "letp lr, 1b"
                : ROW_OPERANDS, [total_a] "+&Te"(total_a), [total_b] "+&Te"(total_b)
                :
                : "lr", "q0", "q1", "memory");
        a -= total_a * (uint32_t)zero_point;
        b -= total_b * (uint32_t)zero_point;
    } else {
        __asm__("dlstp.16 lr, %[columns]\n"
                "1: vldrh.16 q0, [%[inputs]], #16\n"
                "vldrb.s16 q1, [%[row_a]], #8\n"
                "vmladava.s16 %[a], q0, q1\n"
                "vldrb.s16 q1, [%[row_b]], #8\n"
                "vmladava.s16 %[b], q0, q1\n"
                "letp lr, 1b"
                : ROW_OPERANDS
                : [columns] "r"(columns)
                : "lr", "q0", "q1", "memory");
    }
    return (two_sums){a, b};
}

static MIDGE_ALWAYS_INLINE void sum_two_rows_at_a_time(const midge_mcu_matrix *matrix,
                                                       const void *vector, vector_type type,
                                                       int32_t zero_point, const int32_t *start,
                                                       int32_t *sums) {
    const midge_mcu_matrix own = *matrix;
    const int8_t *row = own.values;
    for (const int32_t *end = sums + own.rows / 2 * 2; sums != end; row += 2 * own.stride) {
        two_sums found = {0, 0};
        if (start) {
            found = (two_sums){(uint32_t)start[0], (uint32_t)start[1]};
            start += 2;
        }
        found = sum_two_rows(row, row + own.stride, own.columns, vector, type, zero_point, found);
        *sums++ = (int32_t)found.a;
        *sums++ = (int32_t)found.b;
    }
    if (own.rows % 2) {
        const two_sums last = {start ? (uint32_t)*start : 0, 0};
        *sums = (int32_t)sum_two_rows(row, row, own.columns, vector, type, zero_point, last).a;
    }
}

void midge_mcu_sum_rows_q8(const midge_mcu_matrix *matrix, const int8_t *vector, int32_t zero_point,
                           const int32_t *start, int32_t *sums) {
    if (zero_point)
        sum_two_rows_at_a_time(matrix, vector, BYTES_WITH_ZERO_POINT, zero_point, start, sums);
    else
        sum_two_rows_at_a_time(matrix, vector, BYTES, 0, start, sums);
}

void midge_mcu_sum_rows_q16(const midge_mcu_matrix *matrix, const int16_t *vector,
                            const int32_t *start, int32_t *sums) {
    sum_two_rows_at_a_time(matrix, vector, HALFWORDS, 0, start, sums);
}

void midge_mcu_sum_row_pairs(const midge_mcu_matrix *matrix, const int8_t *vectors,
                             int32_t zero_point, const int32_t *start, int32_t *sums) {
    const midge_mcu_matrix own = *matrix;
    for (uint32_t i = 0; i < own.rows; i++) {
        const int8_t *row = own.values + i * own.stride, *inputs = vectors + i * own.stride;
        uint32_t sum = start ? (uint32_t)start[i] : 0, total = 0;
        __asm__("dlstp.8 lr, %[columns]\n"
                "1: vldrb.8 q1, [%[row]], #16\n"
                "vaddva.s8 %[total], q1\n"
                "vldrb.8 q0, [%[inputs]], #16\n"
                "vmladava.s8 %[sum], q0, q1\n"
                "letp lr, 1b"
                : [sum] "+&Te"(sum), [total] "+&Te"(total), [row] "+&r"(row), [inputs] "+&r"(inputs)
                : [columns] "r"(own.columns)
                : "lr", "q0", "q1", "memory");
        sums[i] = (int32_t)(sum - total * (uint32_t)zero_point);
    }
}

int64_t midge_mcu_dot_q16(const int16_t *a, const int16_t *b, size_t count) {
    int64_t sum = 0;
    for (size_t i = 0; i < count; i += VECTOR_BYTES / sizeof *a) {
        const mve_pred16_t lanes = vctp16q(count - i);
        sum = vmlaldavaq_s16(sum, vldrhq_z_s16(a + i, lanes), vldrhq_z_s16(b + i, lanes));
    }
    return sum;
}

#endif
