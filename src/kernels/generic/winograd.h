// The transforms of Winograd's F(2, 3), each applied down the columns and then along the rows.

#ifndef MIDGE_KERNELS_GENERIC_WINOGRAD_H
#define MIDGE_KERNELS_GENERIC_WINOGRAD_H

enum { BLOCK = MIDGE_WINOGRAD_BLOCK, PATCH = MIDGE_WINOGRAD_PATCH };

INLINE void spread_line(const f32s d[PATCH], f32s result[PATCH]) {
    result[0] = f32_sub(d[0], d[2]);
    result[1] = f32_add(d[1], d[2]);
    result[2] = f32_sub(d[2], d[1]);
    result[3] = f32_sub(d[3], d[1]);
}

// The output transform. The first of a line's four inputs affects only m[0], and the last only
// m[3]. So neither reaches the output whose window it is outside.
INLINE void gather_line(const f32s m[PATCH], f32s result[BLOCK]) {
    result[0] = f32_add(f32_add(m[1], m[2]), m[0]);
    result[1] = f32_add(f32_sub(m[1], m[2]), m[3]);
}

INLINE void spread_channels(const midge_winograd *job, size_t first, size_t count) {
    f32s columns[PATCH][PATCH], line[PATCH], planes[PATCH];
    UNROLLED
    for (size_t x = 0; x < PATCH; x++) {
        UNROLLED
        for (size_t y = 0; y < PATCH; y++)
            line[y] =
                load_floats(job->from + first + y * job->row_stride + x * job->pixel_stride, count);
        spread_line(line, columns[x]);
    }
    float *to = job->to + first;
    UNROLLED
    for (size_t y = 0; y < PATCH; y++) {
        UNROLLED
        for (size_t x = 0; x < PATCH; x++)
            line[x] = columns[x][y];
        spread_line(line, planes);
        UNROLLED
        for (size_t x = 0; x < PATCH; x++)
            store_floats(to + (y * PATCH + x) * job->plane_stride, planes[x], count);
    }
}

INLINE void gather_channels(const midge_winograd *job, size_t first, size_t count) {
    f32s columns[PATCH][BLOCK], line[PATCH], outputs[BLOCK];
    UNROLLED
    for (size_t x = 0; x < PATCH; x++) {
        UNROLLED
        for (size_t y = 0; y < PATCH; y++)
            line[y] = load_floats(job->from + first + (y * PATCH + x) * job->plane_stride, count);
        gather_line(line, columns[x]);
    }
    const f32s bias = load_floats(job->bias + first, count);
    UNROLLED
    for (size_t y = 0; y < BLOCK; y++) {
        UNROLLED
        for (size_t x = 0; x < PATCH; x++)
            line[x] = columns[x][y];
        gather_line(line, outputs);
        UNROLLED
        for (size_t x = 0; x < BLOCK; x++) {
            if (y < job->height && x < job->width)
                store_floats(job->to + first + y * job->row_stride + x * job->pixel_stride,
                             f32_clamp(f32_add(outputs[x], bias), job->range), count);
        }
    }
}

static void patches_to_planes(const midge_winograd *shared_job) {
    for (midge_winograd job = *shared_job;; job.width -= BLOCK) {
        FOR_PIECES(job.channels, LANES, spread_channels(&job, first, count));
        if (job.width <= BLOCK)
            return;
        job.from += BLOCK * job.pixel_stride;
        job.to += job.block_stride;
    }
}

static void planes_to_blocks(const midge_winograd *shared_job) {
    for (midge_winograd job = *shared_job;; job.width -= BLOCK) {
        FOR_PIECES(job.channels, LANES, gather_channels(&job, first, count));
        if (job.width <= BLOCK)
            return;
        job.from += job.block_stride;
        job.to += BLOCK * job.pixel_stride;
    }
}

#endif
