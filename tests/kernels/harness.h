// What the checks of the kernels share. A check draws one job, runs it, and compares the results
// with a scalar formula.

#ifndef MIDGE_TESTS_KERNELS_HARNESS_H
#define MIDGE_TESTS_KERNELS_HARNESS_H

#include <string.h>

#include "kernels/kernels.h"

void check_maps(const struct midge_map_kernels *kernels);
void check_arrays(const midge_array_kernels *kernels);
void check_attention(const midge_attention_kernels *kernels);
void check_normalize(const midge_array_kernels *kernels);
void check_rotate(const midge_array_kernels *kernels);
void check_f32(const midge_f32_kernels *kernels);
void check_q8(const midge_q8_kernels *kernels);
void check_many_rows(const midge_q8_kernels *kernels);
void check_low_bit(const midge_q8_kernels *kernels);
void check_weight_only(const midge_f32_kernels *kernels);
void check_unpacked_products(const midge_array_kernels *kernels);
void check_quantized_rows(const midge_quantized_row_kernels *kernels);
void check_copies(const struct midge_copy_kernels *kernels);
void check_pools(const struct midge_reduction_kernels *kernels);
void check_scaled_rows(const struct midge_reduction_kernels *kernels);
void check_reductions(const struct midge_reduction_kernels *kernels);
void check_winograd(const midge_product_kernels *products,
                    const struct midge_winograd_kernels *kernels);

typedef struct {
    const char *table;
    uint32_t round;
    bool is_timing;
    bool flushes_subnormals;
} trial;

extern trial current;

// Starts a check, with a seed of its own, and takes back all buffers.
void begin(const char *kernel);

// Runs `call` once. When timing, repeats it and prints how many `operations` it does in a second.
#define RUN(operations, call)                                                                      \
    do {                                                                                           \
        call;                                                                                      \
    } while (runs_again((double)(operations)))

bool runs_again(double operations);

// Buffers -----------------------------------------------------------------------------------------

// Random bytes against a page that faults: after them in even rounds, and before them in odd ones.
void *guarded(size_t bytes);
void *guarded_copy(const void *from, size_t bytes);
float *guarded_floats(size_t count); // From -1 to 1.

// The size of rows that lie `stride` apart, with nothing after the last.
static inline size_t span(size_t rows, size_t stride, size_t row_size) {
    return (rows - 1) * stride + row_size;
}

// Random choices ----------------------------------------------------------------------------------

int32_t draw(int32_t low, int32_t high);
bool one_in(int32_t count);        // Never when timing.
uint32_t draw_size(uint32_t most); // At least 1, and often small. When timing, `most`.
size_t draw_gap(void);             // Between rows. Often 0.
float draw_float(void);            // From -1 to 1.
float draw_any_float(void);        // Of any size, and sometimes not finite.
midge_range draw_range(void);      // Often unbounded.
midge_q8 draw_format(void);        // Likewise.
midge_multiplier draw_multiplier(int32_t most_exponent);

// Comparisons, which end the program if they fail -------------------------------------------------

void expect_bytes(const void *got, const void *wanted, size_t count);

// NaN and the infinities must be the same.
void expect_near(float got, double wanted, double tolerance, size_t index);

// That the bytes between the rows are as they were.
void expect_gaps(const void *got, const void *before, size_t rows, size_t stride, size_t row_bytes);

#endif
