// Winograd's F(2, 3) for floats.

#ifndef MIDGE_KERNELS_GENERIC_WINOGRAD_F32_H
#define MIDGE_KERNELS_GENERIC_WINOGRAD_F32_H

#include <math.h>

#include "kernels/winograd.h"

enum { MAX_BLOCK = 2 };

INLINE void spread_line(size_t size, const f32s *d, f32s *result) {
    (void)size;
    result[0] = f32_sub(d[0], d[2]);
    result[1] = f32_add(d[1], d[2]);
    result[2] = f32_sub(d[2], d[1]);
    result[3] = f32_sub(d[3], d[1]);
}

// The first of a line's four inputs affects only m[0], and the last only m[3]. So neither reaches
// the output whose window it is outside.
INLINE void gather_line(size_t size, const f32s *m, f32s *result) {
    (void)size;
    result[0] = f32_add(f32_add(m[1], m[2]), m[0]);
    result[1] = f32_add(f32_sub(m[1], m[2]), m[3]);
}

INLINE f32s centred(size_t size, f32s plane) {
    (void)size;
    return plane;
}

INLINE void store_output(size_t size, uint8_t *to, f32s sums, f32s bias, size_t count,
                         midge_range range) {
    (void)size;
    store_sums(to, f32_add(sums, bias), count, range);
}

#include "kernels/generic/winograd.h"

static void patches_to_planes(const midge_winograd *job) {
    spread_patches(MAX_BLOCK, *job);
}

static void planes_to_blocks(const midge_winograd *given) {
    midge_winograd job = *given;
    uint8_t *const output = job.to;
    for (size_t y = 0; y < job.height; y += MAX_BLOCK) {
        for (size_t x = 0; x < job.width; x += MAX_BLOCK, job.from += plane_row_bytes(&job)) {
            job.to = output + y * job.row_stride + x * job.pixel_stride;
            FOR_PIECES(job.channels, LANES,
                       gather_block(MAX_BLOCK, &job, job.height - y, job.width - x, first, count));
        }
    }
}

static const midge_winograd_kernels winograd_kernels = {
    patches_to_planes, multiply_planes, planes_to_blocks, KERNEL_NAME("winograd_f32")};

#endif
