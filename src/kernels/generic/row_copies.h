// The kernels that copy, gather, scatter and fill rows of any length.

#ifndef MIDGE_KERNELS_GENERIC_ROW_COPIES_H
#define MIDGE_KERNELS_GENERIC_ROW_COPIES_H

#include "kernels/copies.h"
#include "kernels/generic/tails.h"

enum { LONG_ROW_BYTES = 2048 }; // For rows this long, calling memcpy is faster.

typedef enum { STRIDED, GATHERED, SCATTERED } addressing;

// A row is moved in pieces of a constant size, which the compiler turns into single instructions.
typedef enum {
    ONE_PIECE,
    TWO_PIECES,  // They overlap.
    MANY_PIECES, // The last two overlap.
    BY_MEMCPY,
} row_method;

INLINE void move_piece(uint8_t *to, const uint8_t *from, size_t piece) {
    if (piece == VECTOR_BYTES)
        i32_store(to, i32_load(from));
    else
        memcpy(to, from, piece);
}

INLINE void move_row(row_method method, size_t piece, uint8_t *to, const uint8_t *from,
                     size_t bytes) {
    if (method == BY_MEMCPY) {
        memcpy(to, from, bytes);
        return;
    }
    move_piece(to, from, piece);
    for (size_t done = piece; method == MANY_PIECES && done + piece < bytes; done += piece)
        move_piece(to + done, from + done, piece);
    if (method != ONE_PIECE)
        move_piece(to + bytes - piece, from + bytes - piece, piece);
}

INLINE void move_planes(addressing kind, row_method method, size_t piece, const midge_move job,
                        const midge_planes planes, const int32_t *offsets) {
    const ptrdiff_t rows = (ptrdiff_t)job.rows, together = method == ONE_PIECE ? 4 : 1;
    for (ptrdiff_t plane = 0; plane < (ptrdiff_t)planes.count; plane++) {
        const uint8_t *from = job.from + plane * planes.from_stride;
        uint8_t *to = job.to + plane * planes.to_stride;
#define MOVE_ROW(row)                                                                              \
    move_row(method, piece, to + (kind == SCATTERED ? offsets[row] : (row)*job.to_stride),         \
             from + (kind == GATHERED ? offsets[row] : (row)*job.from_stride), job.row_bytes)
        ptrdiff_t row = 0;
        for (; row + together <= rows; row += together) {
            UNROLLED
            for (ptrdiff_t i = 0; i < together; i++)
                MOVE_ROW(row + i);
        }
        for (; together > 1 && row < rows; row++)
            MOVE_ROW(row);
#undef MOVE_ROW
    }
}

// `piece` is the greatest power of two that fits in a row.
INLINE void move_short_rows(addressing kind, size_t piece, const midge_move *job,
                            const midge_planes *planes, const int32_t *offsets) {
    if (piece == 1 || job->row_bytes == piece)
        move_planes(kind, ONE_PIECE, piece, *job, *planes, offsets);
    else
        move_planes(kind, TWO_PIECES, piece, *job, *planes, offsets);
}

INLINE void move_rows(addressing kind, const midge_move *job, const midge_planes *planes,
                      const int32_t *offsets) {
    const size_t bytes = job->row_bytes;
    if (bytes >= LONG_ROW_BYTES)
        move_planes(kind, BY_MEMCPY, 0, *job, *planes, offsets);
    else if (bytes >= VECTOR_BYTES + 1)
        move_planes(kind, MANY_PIECES, VECTOR_BYTES, *job, *planes, offsets);
    else if (bytes >= 64 && VECTOR_BYTES >= 64)
        move_planes(kind, ONE_PIECE, VECTOR_BYTES, *job, *planes, offsets);
    else if (bytes >= 32 && VECTOR_BYTES >= 32)
        move_short_rows(kind, 32, job, planes, offsets);
    else if (bytes >= 16)
        move_short_rows(kind, 16, job, planes, offsets);
    else if (bytes >= 8)
        move_short_rows(kind, 8, job, planes, offsets);
    else if (bytes >= 4)
        move_short_rows(kind, 4, job, planes, offsets);
    else if (bytes >= 2)
        move_short_rows(kind, 2, job, planes, offsets);
    else if (bytes)
        move_short_rows(kind, 1, job, planes, offsets);
}

static void gather_rows(const midge_move *job, const midge_planes *planes, const int32_t *offsets) {
    move_rows(GATHERED, job, planes, offsets);
}

static void scatter_rows(const midge_move *job, const midge_planes *planes,
                         const int32_t *offsets) {
    move_rows(SCATTERED, job, planes, offsets);
}

static NOT_INLINE void copy_strided(const midge_move *job, const midge_planes *planes) {
    move_rows(STRIDED, job, planes, NULL);
}

// Rows of one element that go side by side --------------------------------------------------------

// The compiler turns this loop into vector loads and shuffles, since its strides are constants.
INLINE void pick_every(ptrdiff_t step, size_t size, const uint8_t *restrict from,
                       uint8_t *restrict to, ptrdiff_t count) {
    for (ptrdiff_t i = 0; i < count; i++)
        memcpy(to + i * (ptrdiff_t)size, from + i * step * (ptrdiff_t)size, size);
}

INLINE bool pick_elements(size_t size, const midge_move job, const midge_planes planes) {
    const ptrdiff_t step = job.from_stride / (ptrdiff_t)size, count = (ptrdiff_t)job.rows;
    if (job.from_stride % (ptrdiff_t)size || (step != -1 && (step < 2 || step > 4)))
        return false;
    for (ptrdiff_t plane = 0; plane < (ptrdiff_t)planes.count; plane++) {
        const uint8_t *from = job.from + plane * planes.from_stride;
        uint8_t *to = job.to + plane * planes.to_stride;
        if (step == -1)
            pick_every(-1, size, from, to, count);
        else if (step == 2)
            pick_every(2, size, from, to, count);
        else if (step == 3)
            pick_every(3, size, from, to, count);
        else
            pick_every(4, size, from, to, count);
    }
    return true;
}

// Copies short rows as the next power of two, such as 3 bytes as 4. Each row overwrites the excess
// of the one before, so only the last row needs its true length.
static void copy_with_excess(const midge_move *job, const midge_planes *planes, size_t piece) {
    midge_move most = *job, last = *job;
    most.rows--;
    most.row_bytes = piece;
    last.from += (ptrdiff_t)most.rows * job->from_stride;
    last.to += (ptrdiff_t)most.rows * job->to_stride;
    last.rows = 1;
    copy_strided(&most, planes);
    copy_strided(&last, planes);
}

static void copy_planes(const midge_move *job, const midge_planes *planes) {
    enum { LEAST_ROWS = 16 };
    const size_t bytes = job->row_bytes;
    if (job->to_stride == (ptrdiff_t)bytes && job->rows >= LEAST_ROWS) {
        if ((bytes == 1 && pick_elements(1, *job, *planes)) ||
            (bytes == 2 && pick_elements(2, *job, *planes)) ||
            (bytes == 4 && pick_elements(4, *job, *planes)))
            return;
        const size_t piece = bytes < 4 ? 4 : bytes < 8 ? 8 : 16;
        if (bytes < 16 && (bytes & (bytes - 1)) && job->from_stride >= (ptrdiff_t)bytes) {
            copy_with_excess(job, planes, piece);
            return;
        }
    }
    copy_strided(job, planes);
}

// Filling -----------------------------------------------------------------------------------------

INLINE i32s splat_element(const uint8_t *element, size_t size) {
    if (size == 1)
        return splat_byte(*element);
    if (size == 2)
        return i32_splat((int32_t)((element[0] | (uint32_t)element[1] << 8) * 0x10001u));
    const i32s low = i32_splat(load_word(element));
    if (size == 4)
        return low;
    static const int32_t is_odd[MIDGE_MAX_LANES] = {0, -1, 0, -1, 0, -1, 0, -1,
                                                    0, -1, 0, -1, 0, -1, 0, -1};
    return blend_bits(i32_load(is_odd), i32_splat(load_word(element + 4)), low);
}

static void fill_with_element(const midge_move *shared_job, size_t element_bytes) {
    const midge_move job = *shared_job;
    for (ptrdiff_t row = 0; row < (ptrdiff_t)job.rows; row++) {
        const i32s copies = splat_element(job.from + row * job.from_stride, element_bytes);
        uint8_t *to = job.to + row * job.to_stride;
        if (job.row_bytes < VECTOR_BYTES)
            store_part(to, copies, job.row_bytes);
        else
            FOR_OVERLAPPING_PIECES(job.row_bytes, VECTOR_BYTES, i32_store(to + first, copies))
    }
}

// Indices -----------------------------------------------------------------------------------------

INLINE bool add_each_offset(size_t index_bytes, const void *restrict indices, size_t index_stride,
                            size_t count, uint32_t limit, uint32_t stride,
                            int32_t *restrict offsets) {
    uint32_t greatest = 0, high_halves = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t index = index_bytes == sizeof(uint64_t)
                                   ? ((const uint64_t *)indices)[i * index_stride]
                                   : ((const uint32_t *)indices)[i * index_stride];
        greatest = MIDGE_MAX(greatest, (uint32_t)index);
        high_halves |= (uint32_t)(index >> 32);
        offsets[i] = (int32_t)((uint32_t)offsets[i] + (uint32_t)index * stride);
    }
    return greatest < limit && !high_halves;
}

static bool add_offsets(const void *indices, size_t index_bytes, size_t index_stride, size_t count,
                        int32_t limit, int32_t stride, int32_t *offsets) {
#define ADD_OFFSETS(type, step)                                                                    \
    add_each_offset(sizeof(type), indices, step, count, (uint32_t)limit, (uint32_t)stride, offsets)
    if (index_bytes == sizeof(uint64_t))
        return index_stride == 1 ? ADD_OFFSETS(uint64_t, 1) : ADD_OFFSETS(uint64_t, index_stride);
    return index_stride == 1 ? ADD_OFFSETS(uint32_t, 1) : ADD_OFFSETS(uint32_t, index_stride);
#undef ADD_OFFSETS
}

#endif
