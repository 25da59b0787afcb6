// The part of tile.h that stages the input under a tile.

#include <string.h>

#include "steps/cpu/tile.h"

midge_row_parts midge_row_parts_of(const midge_convolution *shape, const midge_extent *x) {
    const size_t channels = (size_t)shape->input_channels;
    const int32_t width = shape->window.x.input;
    const int32_t before = midge_clamp(-x->origin, 0, x->inputs);
    const int32_t first = midge_clamp(x->origin, 0, width);
    const int32_t inside = MIDGE_MIN(x->inputs - before, width - first);
    return (midge_row_parts){(size_t)before * channels, (size_t)inside * channels,
                             (size_t)(x->inputs - before - inside) * channels,
                             (size_t)first * channels};
}

const uint8_t *midge_input_row(const midge_tiled_job *job, const midge_tile *tile, int32_t y) {
    const midge_convolution *shape = &job->params->shape;
    if (y < 0 || y >= shape->window.y.input)
        return NULL;
    y += (int32_t)job->band.ring_start;
    if (y >= (int32_t)job->band.ring_rows)
        y -= (int32_t)job->band.ring_rows;
    return tile->image + (size_t)(y * shape->window.x.input * shape->input_channels) *
                             midge_input_bytes(job->params);
}

static size_t staged_bytes(const midge_tiled_job *job, size_t count) {
    return count * MIDGE_WORD_BYTES >> job->products->depth / 2;
}

uint8_t *midge_stage_padding(const midge_tiled_job *job, const midge_tile *tile, size_t count,
                             uint8_t *to) {
    const uint16_t zero_point = tile->zero_point;
    const size_t bytes = staged_bytes(job, count);
    if (job->products->depth == 2) {
        for (size_t i = 0; i < count; i++)
            memcpy(to + i * sizeof zero_point, &zero_point, sizeof zero_point);
    } else if (count) {
        memset(to, zero_point, bytes);
    }
    return to + bytes;
}

// If rows->from is NULL, the rows are padding.
static inline void stage_rows(const midge_tiled_job *job, const midge_tile *tile,
                              midge_staging *rows) {
    const size_t size = midge_input_bytes(job->params);
    if (!rows->rows || !rows->count)
        return;
    if (size == 1) {
        rows->flip = rows->from ? job->params->input.flip : tile->zero_point;
        midge_q8_for(job->kernels, job->params)->windows->stage_rows(rows);
        return;
    }
    for (size_t row = 0; row < rows->rows; row++) {
        uint8_t *to = rows->to + row * rows->to_stride;
        if (rows->from)
            memcpy(to, rows->from + row * rows->from_stride, rows->count * size);
        else
            memset(to, 0, rows->count * size);
    }
}

// Which of `count` inputs are not padding, if they start at `origin` and are 1 or 2 apart.
static midge_part inputs_inside(int32_t origin, int32_t count, int32_t step, int32_t size) {
    const int32_t first = midge_clamp((step - 1 - origin) >> step / 2, 0, count);
    const int64_t end = ((int64_t)size - origin + step - 1) >> step / 2;
    return (midge_part){(size_t)first, (size_t)(MIDGE_MAX(MIDGE_MIN(end, count), first) - first)};
}

// Stages the padding at both ends of some rows, for pixels `first`, `first` + `step` and so on.
// `rows` has the rows' places. Returns the job that stages the rest of the first row, pixel by
// pixel.
static inline midge_staging pad_sides(const midge_tiled_job *job, const midge_tile *tile,
                                      midge_staging rows, int32_t first, int32_t step) {
    const midge_convolution *shape = &job->params->shape;
    const size_t channels = (size_t)shape->input_channels, to_pixel = staged_bytes(job, channels),
                 from_pixel = channels * midge_input_bytes(job->params);
    const int32_t pixels = (tile->x.inputs - first + step - 1) >> step / 2;
    const midge_part x = inputs_inside(tile->x.origin + first, pixels, step, shape->window.x.input);
    const size_t right = x.first + x.count;
    uint8_t *to = rows.to + (first ? ((size_t)tile->x.inputs + 1) / 2 * to_pixel : 0);
    stage_rows(job, tile,
               &(midge_staging){NULL, 0, to, rows.to_stride, rows.rows, x.first * channels});
    stage_rows(job, tile,
               &(midge_staging){NULL, 0, to + right * to_pixel, rows.to_stride, rows.rows,
                                ((size_t)pixels - right) * channels});
    const int32_t start = x.count ? tile->x.origin + first + (int32_t)x.first * step : 0;
    return (midge_staging){rows.from + (size_t)start * from_pixel,
                           (size_t)step * from_pixel,
                           to + x.first * to_pixel,
                           to_pixel,
                           x.count,
                           channels};
}

uint8_t *midge_copy_tile(const midge_tiled_job *job, const midge_tile *tile, bool splits_pixels,
                         uint8_t *to) {
    const midge_convolution *shape = &job->params->shape;
    const size_t channels = (size_t)shape->input_channels,
                 width = (size_t)tile->x.inputs * channels, row_bytes = staged_bytes(job, width);
    const midge_part y = inputs_inside(tile->y.origin, tile->y.inputs, 1, shape->window.y.input);
    const size_t below = y.first + y.count;
    uint8_t *end = to + (size_t)tile->y.inputs * row_bytes;
    stage_rows(job, tile, &(midge_staging){NULL, 0, to, 0, 1, y.first * width});
    stage_rows(job, tile,
               &(midge_staging){NULL, 0, to + below * row_bytes, 0, 1,
                                ((size_t)tile->y.inputs - below) * width});
    if (!y.count)
        return end;

    midge_staging rows = {midge_input_row(job, tile, tile->y.origin + (int32_t)y.first),
                          (size_t)shape->window.x.input * channels * midge_input_bytes(job->params),
                          to + y.first * row_bytes, row_bytes, y.count};
    if (!splits_pixels) {
        const midge_staging pixels = pad_sides(job, tile, rows, 0, 1);
        rows.from = pixels.from;
        rows.to = pixels.to;
        rows.count = pixels.rows * channels;
        stage_rows(job, tile, &rows);
        return end;
    }
    const midge_staging halves[] = {pad_sides(job, tile, rows, 0, 2),
                                    pad_sides(job, tile, rows, 1, 2)};
    for (size_t i = 0; i < 2 * y.count; i++) {
        midge_staging pixels = halves[i % 2];
        pixels.from += i / 2 * rows.from_stride;
        pixels.to += i / 2 * row_bytes;
        stage_rows(job, tile, &pixels);
    }
    return end;
}

// Each run must be a whole number of gemm's steps, or the kernel would read past its end.
bool midge_is_usable_in_place(const midge_tiled_params *params,
                              const midge_product_kernels *products) {
    return midge_input_bytes(params) * products->depth == MIDGE_WORD_BYTES && !params->input.flip &&
           !params->row_limit &&
           params->shape.group_inputs % (products->depth * products->step_words) == 0;
}

static bool is_inside(const midge_extent *extent, const midge_window_axis *axis) {
    return extent->origin >= 0 && extent->inputs <= axis->input - extent->origin;
}

static void keep_part(int16_t *inputs, size_t count, midge_input_part part) {
    for (size_t i = 0; i < count; i++)
        inputs[i] = (int16_t)(part == MIDGE_HIGH_BYTES ? inputs[i] >> 8 : inputs[i] & 0xFF);
}

midge_staged midge_stage_tile(const midge_tiled_job *job, const midge_tile *tile, uint8_t *room) {
    const midge_convolution *shape = &job->params->shape;
    const uint32_t pixel_bytes = (uint32_t)staged_bytes(job, (size_t)shape->input_channels);
    if (midge_is_usable_in_place(job->params, job->products) &&
        is_inside(&tile->y, &shape->window.y) && is_inside(&tile->x, &shape->window.x))
        return (midge_staged){midge_input_row(job, tile, tile->y.origin) +
                                  (size_t)tile->x.origin * pixel_bytes,
                              (uint32_t)shape->window.x.input * pixel_bytes, pixel_bytes};

    uint8_t *end = midge_copy_tile(job, tile, false, room);
    if (tile->input_part != MIDGE_WHOLE_INPUT)
        keep_part((int16_t *)(void *)room, (size_t)(end - room) / sizeof(int16_t),
                  tile->input_part);
    memset(end, 0, (size_t)2 * MIDGE_WORD_BYTES); // The last step of the last run may read this.
    return (midge_staged){room, (uint32_t)tile->x.inputs * pixel_bytes, pixel_bytes};
}
