#include "masks.h"

#include <float.h>
#include <string.h>

static int32_t width_of(const midge_tensor *mask) {
    return mask->shape.dims[mask->shape.rank - 1];
}

static size_t element_bytes(const midge_tensor *mask) {
    return mask->type == MIDGE_FLOAT32 ? 4 : mask->type == MIDGE_FLOAT16 ? 2 : 1;
}

// A float mask is added to the scores. Models expect about -0.7 times the type's largest number,
// which leaves room for a score.
static void hide_all(const midge_tensor *mask) {
    const float as_float32 = -0.7f * FLT_MAX;
    const uint16_t as_float16 = 0xF998; // -45824
    uint8_t *bytes = mask->data;
    if (mask->type == MIDGE_FLOAT32)
        memcpy(bytes, &as_float32, sizeof as_float32);
    else if (mask->type == MIDGE_FLOAT16)
        memcpy(bytes, &as_float16, sizeof as_float16);
    else
        *bytes = false;
    for (size_t done = element_bytes(mask); done < mask->bytes; done *= 2)
        memcpy(bytes + done, bytes, LM_MIN(done, mask->bytes - done));
}

static void show(const midge_tensor *mask, int32_t row, int32_t first, int32_t end) {
    const size_t size = element_bytes(mask);
    const size_t start = (size_t)row * (size_t)width_of(mask) + (size_t)first;
    memset((uint8_t *)mask->data + start * size, mask->type == MIDGE_BOOL,
           (size_t)(end - first) * size);
}

// Each row of padding sees one column. If it saw none, attention would average the whole cache.
static void start_mask(const midge_tensor *mask, const lm_chunk *chunk) {
    hide_all(mask);
    for (int32_t row = chunk->count; row < chunk->length; row++)
        show(mask, row, 0, 1);
}

void midge_lm_fill_mask(const midge_tensor *mask, const lm_chunk *chunk) {
    start_mask(mask, chunk);
    for (int32_t row = 0; row < chunk->count; row++)
        show(mask, row, 0, chunk->start + row + 1);
}

void midge_lm_fill_ring_mask(const midge_tensor *mask, const lm_chunk *chunk, int32_t window,
                             int32_t ring) {
    const bool is_chunk_apart = width_of(mask) > ring;
    start_mask(mask, chunk);
    for (int32_t row = 0; row < chunk->count; row++) {
        const int32_t position = chunk->start + row;
        const int32_t first = position + 1 - LM_MIN(position + 1, LM_MIN(window, ring));
        const int32_t in_ring = (is_chunk_apart ? chunk->start : position + 1) - first;
        if (in_ring > 0) {
            const int32_t column = first % ring, before_wrap = LM_MIN(in_ring, ring - column);
            show(mask, row, column, column + before_wrap);
            show(mask, row, 0, in_ring - before_wrap);
        }
        if (is_chunk_apart)
            show(mask, row, ring + (in_ring < 0 ? -in_ring : 0), ring + row + 1);
    }
}
