// The transforms of Winograd's F(4, 3), each applied down the columns and then along the rows.

#ifndef MIDGE_KERNELS_GENERIC_WINOGRAD_H
#define MIDGE_KERNELS_GENERIC_WINOGRAD_H

enum { BLOCK = MIDGE_WINOGRAD_BLOCK, PATCH = MIDGE_WINOGRAD_PATCH };

INLINE f32s add_scaled(f32s sum, float factor, f32s value) {
    return f32_multiply_add(sum, f32_splat(factor), value);
}

// The two results for plus and minus `point`.
INLINE void spread_pair(const f32s d[PATCH], float point, float other, f32s *pair) {
    const f32s even = add_scaled(d[4], -other * other, d[2]);
    const f32s odd = add_scaled(d[3], -other * other, d[1]);
    pair[0] = add_scaled(even, point, odd);
    pair[1] = add_scaled(even, -point, odd);
}

// The result for 0, or with `d` moved on by one, for infinity.
INLINE f32s spread_end(const f32s *d) {
    const float near = MIDGE_WINOGRAD_NEAR * MIDGE_WINOGRAD_NEAR;
    const float far = MIDGE_WINOGRAD_FAR * MIDGE_WINOGRAD_FAR;
    return add_scaled(add_scaled(d[4], -(near + far), d[2]), near * far, d[0]);
}

INLINE void spread_line(const f32s d[PATCH], f32s result[PATCH]) {
    result[0] = spread_end(d);
    spread_pair(d, MIDGE_WINOGRAD_NEAR, MIDGE_WINOGRAD_FAR, result + 1);
    spread_pair(d, MIDGE_WINOGRAD_FAR, MIDGE_WINOGRAD_NEAR, result + 3);
    result[5] = spread_end(d + 1);
}

INLINE void gather_line(const f32s m[PATCH], f32s result[BLOCK]) {
    const float near = MIDGE_WINOGRAD_NEAR, far = MIDGE_WINOGRAD_FAR;
    const f32s even[] = {f32_add(m[1], m[2]), f32_add(m[3], m[4])};
    const f32s odd[] = {f32_sub(m[1], m[2]), f32_sub(m[3], m[4])};
    result[0] = f32_add(f32_add(m[0], even[0]), even[1]);
    result[1] = add_scaled(f32_multiply(f32_splat(near), odd[0]), far, odd[1]);
    result[2] = add_scaled(f32_multiply(f32_splat(near * near), even[0]), far * far, even[1]);
    result[3] = add_scaled(add_scaled(m[5], near * near * near, odd[0]), far * far * far, odd[1]);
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

static void patch_to_planes(const midge_winograd *shared_job) {
    const midge_winograd job = *shared_job;
    FOR_PIECES(job.channels, LANES, spread_channels(&job, first, count));
}

static void planes_to_block(const midge_winograd *shared_job) {
    const midge_winograd job = *shared_job;
    FOR_PIECES(job.channels, LANES, gather_channels(&job, first, count));
}

#endif
