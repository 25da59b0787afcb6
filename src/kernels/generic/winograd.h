// The loops of kernels/winograd.h, shared by floats and integers. Each transform is applied down
// the columns and then along the rows. The file that includes this must first define:
//
//     MAX_BLOCK
//     spread_line, gather_line   the input and output transforms of one line
//     centred                    takes MIDGE_WINOGRAD_CENTRE off the inputs, in one plane
//     store_output               which adds the bias

#ifndef MIDGE_KERNELS_GENERIC_WINOGRAD_H
#define MIDGE_KERNELS_GENERIC_WINOGRAD_H

enum { MAX_PATCH = MAX_BLOCK + 2 };

INLINE size_t plane_row_bytes(const midge_winograd *job) {
    return midge_divide_up(job->channels, LANES) * VECTOR_BYTES;
}

// Transforms `count` words of each pixel of one patch.
INLINE void spread_patch(size_t size, const midge_winograd *job, const uint8_t *from, uint8_t *to,
                         size_t count) {
    const size_t patch = midge_patch_size(size);
    words columns[MAX_PATCH][MAX_PATCH], line[MAX_PATCH], planes[MAX_PATCH];
    UNROLLED
    for (size_t x = 0; x < patch; x++) {
        UNROLLED
        for (size_t y = 0; y < patch; y++)
            line[y] = load_some_words(from + y * job->row_stride, count);
        spread_line(size, line, columns[x]);
        from = as_computed(from + job->pixel_stride);
    }
    UNROLLED
    for (size_t y = 0; y < patch; y++) {
        UNROLLED
        for (size_t x = 0; x < patch; x++)
            line[x] = columns[x][y];
        spread_line(size, line, planes);
        UNROLLED
        for (size_t x = 0; x < patch; x++) {
            const words plane = y == 1 && x == 1 ? centred(size, planes[x]) : planes[x];
            memcpy(to, &plane, sizeof plane);
            to = (uint8_t *)as_computed(to + job->plane_stride);
        }
    }
}

INLINE void spread_patches(size_t size, const midge_winograd job) {
    uint8_t *to = job.to;
    for (size_t y = 0; y < job.height; y += size) {
        for (size_t x = 0; x < job.width; x += size, to += plane_row_bytes(&job)) {
            const uint8_t *from = job.from + y * job.row_stride + x * job.pixel_stride;
            FOR_PIECES(job.channels, LANES,
                       spread_patch(size, &job, from + first * MIDGE_WORD_BYTES,
                                    to + first * MIDGE_WORD_BYTES, count));
        }
    }
}

static void multiply_planes(const midge_gemm *given, size_t planes, size_t input_plane_stride,
                            size_t output_plane_stride) {
    static const uint8_t zeros[PANEL_VECTORS * VECTOR_BYTES];
    midge_gemm job = *given;
    job.epilogue.range = (midge_range){-INFINITY, INFINITY};
    const size_t vectors = midge_divide_up(job.columns, LANES),
                 plane_bytes = vectors * job.run_words * VECTOR_BYTES;
    block at = {job.weights,
                .rows = job.rows,
                .last_lanes = LANES,
                .sums_stride = job.output_stride,
                .prefetch_step = prefetch_step(&job, PANEL_STEP_BYTES),
                .starts = zeros};
    for (size_t plane = 0; plane < planes; plane++, at.panel += plane_bytes) {
        job.input = given->input + plane * input_plane_stride;
        at.sums = job.output + plane * output_plane_stride;
        at.next_panel = (uintptr_t)at.panel + panel_bytes(vectors, job.run_words);
        gemm_block(&job, at, vectors);
    }
}

// Transforms `count` columns of one block, from column `first` on, and stores `height` by `width`
// of its pixels.
INLINE void gather_block(size_t size, const midge_winograd *job, size_t height, size_t width,
                         size_t first, size_t count) {
    const size_t patch = midge_patch_size(size), offset = first * MIDGE_WORD_BYTES;
    words rows[MAX_PATCH][MAX_BLOCK], line[MAX_PATCH], outputs[MAX_BLOCK];
    const uint8_t *from = job->from + offset;
    UNROLLED
    for (size_t y = 0; y < patch; y++) {
        UNROLLED
        for (size_t x = 0; x < patch; x++) {
            line[x] = load_words(from);
            from = as_computed(from + job->plane_stride);
        }
        gather_line(size, line, rows[y]);
    }
    const words bias = load_words(job->panel + offset);
    UNROLLED
    for (size_t x = 0; x < size; x++) {
        UNROLLED
        for (size_t y = 0; y < patch; y++)
            line[y] = rows[y][x];
        gather_line(size, line, outputs);
        UNROLLED
        for (size_t y = 0; y < size; y++) {
            if (y < height && x < width)
                store_output(size, job->to + offset + y * job->row_stride + x * job->pixel_stride,
                             outputs[y], bias, count, job->epilogue.range);
        }
    }
}

#endif
