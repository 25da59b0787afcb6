// The float kernels that sum products.

#ifndef MIDGE_KERNELS_GENERIC_F32_H
#define MIDGE_KERNELS_GENERIC_F32_H

#include "kernels/generic/elements.h"

typedef f32s words;

enum { HEADER_WORDS = 1 };

INLINE f32s load_words(const void *from) {
    return load_floats(from, LANES);
}

INLINE f32s load_some_words(const void *from, size_t count) {
    return load_floats(from, count);
}

INLINE f32s row_word(const void *from) {
    return f32_splat(*(const float *)from);
}

INLINE f32s accumulate(f32s sum, f32s input, f32s weight) {
    return f32_multiply_add(sum, input, weight);
}

INLINE f32s accumulate_row_word(f32s sum, f32s word, f32s weights) {
    return accumulate(sum, word, weights);
}

INLINE f32s add_row_term(f32s sum, int32_t term) {
    (void)term;
    return sum;
}

INLINE void store_sums(void *to, f32s sums, size_t count, midge_range range) {
    store_floats(to, f32_clamp(sums, range), count);
}

#include "kernels/generic/products.h"

#include "kernels/generic/depthwise_row.h"
#include "kernels/generic/weight_only.h"
#include "kernels/generic/winograd_f32.h"

static void gemm(const midge_gemm *job) {
    const size_t bytes = panel_bytes(PANEL_VECTORS, (size_t)job->runs * job->run_words),
                 step = prefetch_step(job, PANEL_STEP_BYTES);
    const uint8_t *panel = job->weights;
    for (size_t first = 0; first < job->columns; first += PANEL_COLUMNS) {
        const size_t columns = MIDGE_MIN(job->columns - first, PANEL_COLUMNS);
        const block all = {panel,
                           0,
                           job->rows,
                           (columns - 1) % LANES + 1,
                           job->output + first * sizeof(float),
                           job->output_stride,
                           step,
                           (uintptr_t)panel + bytes};
        gemm_block(job, all, midge_divide_up(columns, LANES));
        panel += bytes;
    }
}

static void depthwise(const midge_depthwise *job) {
    depthwise_block(job,
                    (block){job->weights, 0, job->pixels, LANES, job->output, job->output_stride},
                    0, job->channels);
}

#define F32_KERNELS                                                                                \
    { PRODUCT_KERNELS("f32", 1), &winograd_kernels, multiply_weight_only, depthwise_row }

#endif
