// The epilogue of the integer kernels, which turns accumulators into outputs. It is a separate pass
// over accumulators that wait in the L1 cache, so that the code is not repeated for each shape of
// tile. Only the commonest shapes have their own, in finishing_tiles.h.

#ifndef MIDGE_KERNELS_GENERIC_FINISH_H
#define MIDGE_KERNELS_GENERIC_FINISH_H

#include "kernels/generic/elements.h"

// A block of accumulators to finish. It is at most four vectors of channels wide.
typedef struct {
    const uint8_t *sums; // Each row is padded to whole vectors, and the rows are contiguous.
    size_t rows;
    size_t columns;
    const uint8_t *rescalers;
    size_t rescaler_stride;          // Bytes from one vector's rescaler to the next.
    const midge_row_format *formats; // Hybrid only: row r uses formats[r * format_stride].
    size_t format_stride;
    uint8_t *output;
    size_t output_stride;
} epilogue_job;

typedef struct {
    uint8_t vectors[4][RESCALER_BYTES];
} rescalers;

// Stores `height` rows of `columns` bytes, each of which was narrowed from `vectors` vectors.
INLINE void store_rows(size_t vectors, size_t height, size_t columns, i32s bytes, uint8_t *output,
                       size_t stride) {
    if (height == 1 || (columns == vectors * LANES && stride == columns)) {
        store_bytes(output, bytes, height * columns);
    } else if (vectors == 2 && columns == vectors * LANES) {
        store_bytes(output, bytes, VECTOR_BYTES / 2);
        store_bytes(output + stride, second_half(bytes), VECTOR_BYTES / 2);
    } else {
        UNROLLED
        for (size_t i = 0; i < height * vectors; i++)
            store_quarter(output + i / vectors * stride + i % vectors * LANES, bytes, i,
                          (i + 1) % vectors ? LANES : columns - (vectors - 1) * LANES);
    }
}

// Rescales `height` rows and stores them as bytes. Since `narrow` takes four vectors at a time,
// height * vectors must be at most 4.
INLINE void narrow_rows(midge_rescaling rescaling, size_t vectors, size_t height,
                        const epilogue_job *job, size_t row, const rescalers *by, midge_q8 format) {
    i32s values[4];
    UNROLLED
    for (size_t i = 0; i < 4; i++) {
        values[i] = i32_splat(0);
        if (i < height * vectors)
            values[i] = rescale(i32_load(job->sums + (row * vectors + i) * VECTOR_BYTES),
                                by->vectors[i % vectors], rescaling);
    }
    store_rows(vectors, height, job->columns, narrow(values, format),
               job->output + row * job->output_stride, job->output_stride);
}

INLINE void narrow_all(midge_rescaling rescaling, size_t vectors, const epilogue_job job,
                       midge_q8 format) {
    rescalers by;
    UNROLLED
    for (size_t i = 0; i < vectors * RESCALER_VECTORS; i++) {
        const size_t vector = i / RESCALER_VECTORS, part = i % RESCALER_VECTORS * VECTOR_BYTES;
        i32_store(by.vectors[vector] + part,
                  i32_load(job.rescalers + vector * job.rescaler_stride + part));
    }
    size_t row = 0;
    for (; row + 4 / vectors <= job.rows; row += 4 / vectors)
        narrow_rows(rescaling, vectors, 4 / vectors, &job, row, &by, format);
    for (; vectors <= 2 && row < job.rows; row++)
        narrow_rows(rescaling, vectors, 1, &job, row, &by, format);
}

#define FINISH_BYTES(name, rescaling)                                                              \
    static NOT_INLINE void name(const epilogue_job *job, midge_q8 format) {                        \
        if (job->columns > (size_t)3 * LANES)                                                      \
            narrow_all(rescaling, 4, *job, format);                                                \
        else if (job->columns > (size_t)2 * LANES)                                                 \
            narrow_all(rescaling, 3, *job, format);                                                \
        else if (job->columns > LANES)                                                             \
            narrow_all(rescaling, 2, *job, format);                                                \
        else                                                                                       \
            narrow_all(rescaling, 1, *job, format);                                                \
    }

FINISH_BYTES(finish_rectified, MIDGE_RESCALE_RECTIFIED)
FINISH_BYTES(finish_signed, MIDGE_RESCALE_SIGNED)
FINISH_BYTES(finish_general, MIDGE_RESCALE_GENERAL)

// Finishes several whole vectors of channels, or a single vector with only `lanes` in use.
INLINE void finish_hybrid_vectors(const epilogue_job *job, size_t first, size_t vectors,
                                  size_t lanes, midge_range range) {
    i32s weight_sums[4];
    f32s scales[4], biases[4];
    UNROLLED
    for (size_t i = 0; i < vectors; i++) {
        const uint8_t *channels = job->rescalers + (first / LANES + i) * job->rescaler_stride;
        weight_sums[i] = i32_load(channels + (size_t)MIDGE_HYBRID_WEIGHT_SUMS * VECTOR_BYTES);
        scales[i] = load_floats(channels + (size_t)MIDGE_HYBRID_SCALES * VECTOR_BYTES, LANES);
        biases[i] = load_floats(channels + (size_t)MIDGE_HYBRID_BIASES * VECTOR_BYTES, LANES);
    }
    const size_t width = midge_round_up(job->columns, LANES);
    for (size_t row = 0; row < job->rows; row++) {
        const midge_row_format *format = &job->formats[row * job->format_stride];
        const i32s zero_point = i32_splat(format->zero_point);
        const f32s scale = f32_splat(format->scale);
        const uint8_t *sums = job->sums + (row * width + first) * MIDGE_WORD_BYTES;
        uint8_t *output = job->output + row * job->output_stride + first * sizeof(float);
        UNROLLED
        for (size_t i = 0; i < vectors; i++) {
            const i32s sum = i32_sub(i32_load(sums + i * VECTOR_BYTES),
                                     i32_multiply(weight_sums[i], zero_point));
            const f32s value =
                f32_multiply_add(biases[i], f32_multiply(f32_from_i32(sum), scales[i]), scale);
            store_floats(output + i * VECTOR_BYTES, f32_clamp(value, range), lanes);
        }
    }
}

static NOT_INLINE void finish_hybrid(const epilogue_job *shared_job, midge_range range) {
    const epilogue_job job = *shared_job;
    if (job.columns == PANEL_COLUMNS)
        finish_hybrid_vectors(&job, 0, PANEL_VECTORS, LANES, range);
    else
        FOR_PIECES(job.columns, LANES, finish_hybrid_vectors(&job, first, 1, count, range));
}

INLINE void copy_sums(const epilogue_job job) {
    const size_t stride = midge_round_up(job.columns, LANES) * MIDGE_WORD_BYTES;
    FOR_PIECES(job.columns * MIDGE_WORD_BYTES, VECTOR_BYTES, {
        for (size_t row = 0; row < job.rows; row++)
            store_bytes(job.output + row * job.output_stride + first,
                        i32_load(job.sums + row * stride + first), count);
    });
}

INLINE size_t output_bytes(const midge_epilogue *epilogue) {
    return epilogue->rescaling >= MIDGE_RESCALE_HYBRID ? MIDGE_WORD_BYTES : 1;
}

static void finish(const epilogue_job *job, const midge_epilogue *epilogue) {
    if (epilogue->rescaling == MIDGE_RESCALE_RECTIFIED) {
        finish_rectified(job, epilogue->format);
    } else if (epilogue->rescaling == MIDGE_RESCALE_SIGNED) {
        finish_signed(job, epilogue->format);
    } else if (epilogue->rescaling == MIDGE_RESCALE_GENERAL) {
        finish_general(job, epilogue->format);
    } else if (epilogue->rescaling == MIDGE_RESCALE_HYBRID) {
        finish_hybrid(job, epilogue->range);
    } else {
        copy_sums(*job);
    }
}

#endif
