// The float32 kernels, for every set. A tile is [depth, pixel]. Except with Helium, they round
// exactly as the reference kernels do.

#include "kernels/mcu/quads.h"

void midge_mcu_load_tile_f32(const midge_mcu_weights *weights, void *tile, uint32_t pixel,
                             const void *input) {
    const float *next = input, *end = next + weights->depth;
    float *column = (float *)tile + pixel;
    for (; end - next >= 4; next += 4, column += 4 * MIDGE_MCU_TILE_PIXELS) {
        column[0] = next[0], column[MIDGE_MCU_TILE_PIXELS] = next[1];
        column[2 * MIDGE_MCU_TILE_PIXELS] = next[2], column[3 * MIDGE_MCU_TILE_PIXELS] = next[3];
    }
    for (size_t i = 0; next != end; i += MIDGE_MCU_TILE_PIXELS)
        column[i] = *next++;
}

// Four rows of weights, from the channel `first` on. The last row stands in for any that are
// missing.
typedef struct {
    const float *a, *b, *c, *d;
    uint32_t count;
} four_rows;

static MIDGE_ALWAYS_INLINE four_rows rows_from(const midge_mcu_weights *weights, uint32_t first) {
    const uint32_t count = MIDGE_MIN(weights->channels - first, 4);
    const size_t depth = weights->depth;
    const float *a = (const float *)weights->values + first * depth;
    return (four_rows){a, a + (count > 1 ? depth : 0), a + (count > 2 ? 2 * depth : 0),
                       a + (count - 1) * depth, count};
}

// Finishes one channel's sums, which are one for each pixel.
static void store_pixels(const midge_mcu_weights *weights, uint32_t channel, float *sums,
                         uint32_t pixels, float *output) {
    const float bias = ((const float *)weights->bias)[channel];
    quad_store(sums, quad_finish(quad_load(sums), quad_of(bias), weights->format->f32));
    for (size_t i = 0; i < pixels; i++)
        output[i * weights->channels + channel] = sums[i];
}

void midge_mcu_multiply_tile_f32(const midge_mcu_weights *weights, const void *tile,
                                 uint32_t pixels, void *output) {
    for (uint32_t first = 0; first < weights->channels; first += 4) {
        four_rows rows = rows_from(weights, first);
        const float *inputs = tile, *end = rows.a + weights->depth;
        midge_quad a = quad_of(0.0f), b = a, c = a, d = a;
        do {
            const midge_quad x = quad_load(inputs);
            inputs += MIDGE_MCU_TILE_PIXELS;
            a = quad_add_scaled(a, x, *rows.a++);
            b = quad_add_scaled(b, x, *rows.b++);
            c = quad_add_scaled(c, x, *rows.c++);
            d = quad_add_scaled(d, x, *rows.d++);
        } while (rows.a != end);
        float sums[4][MIDGE_MCU_TILE_PIXELS];
        quad_store(sums[0], a), quad_store(sums[1], b);
        quad_store(sums[2], c), quad_store(sums[3], d);
        for (uint32_t i = 0; i < rows.count; i++)
            store_pixels(weights, first + i, sums[i], MIDGE_MIN(pixels, MIDGE_MCU_TILE_PIXELS),
                         output);
    }
}

void midge_mcu_multiply_vector_f32(const midge_mcu_weights *weights, const void *input,
                                   void *output) {
    const float *inputs = input;
    const size_t depth = weights->depth, whole = depth / 4 * 4;
    for (uint32_t first = 0; first < weights->channels; first += 4) {
        const four_rows rows = rows_from(weights, first);
        midge_quad a = quad_of(0.0f), b = a, c = a, d = a;
        for (size_t i = 0; i < whole; i += 4) {
            const midge_quad x = quad_load(inputs + i);
            a = quad_add_dot(a, x, quad_load(rows.a + i));
            b = quad_add_dot(b, x, quad_load(rows.b + i));
            c = quad_add_dot(c, x, quad_load(rows.c + i));
            d = quad_add_dot(d, x, quad_load(rows.d + i));
        }
        float parts[4][4];
        quad_store(parts[0], a), quad_store(parts[1], b);
        quad_store(parts[2], c), quad_store(parts[3], d);
        for (uint32_t row = 0; row < rows.count; row++) {
            float sum = (parts[row][0] + parts[row][1]) + (parts[row][2] + parts[row][3]);
            for (size_t i = whole; i < depth; i++)
                sum += inputs[i] * rows.a[row * depth + i];
            ((float *)output)[first + row] = midge_range_clamp(
                sum + ((const float *)weights->bias)[first + row], weights->format->f32);
        }
    }
}

static MIDGE_ALWAYS_INLINE const float *floats_at(const void *start, uint32_t bytes) {
    return (const float *)(const void *)((const int8_t *)start + bytes);
}

void midge_mcu_depthwise_f32(const midge_mcu_weights *weights, const midge_mcu_patch *patch,
                             void *output) {
    const midge_mcu_tap *end = patch->taps + patch->tap_count;
    const float *inputs = floats_at(patch->input, 0), *bias = weights->bias;
    const float *values = floats_at(weights->values, patch->first_weight);
    const midge_range range = weights->format->f32;
    uint32_t channel = 0;
    for (; channel + 4 <= weights->channels; channel += 4) {
        midge_quad sums = quad_of(0.0f);
        for (const midge_mcu_tap *tap = patch->taps; tap < end; tap++)
            sums = quad_add_products(sums, quad_load(floats_at(inputs + channel, tap->input)),
                                     quad_load(floats_at(values + channel, tap->weights)));
        quad_store((float *)output + channel, quad_finish(sums, quad_load(bias + channel), range));
    }
    for (; channel < weights->channels; channel++) {
        float sum = 0.0f;
        for (const midge_mcu_tap *tap = patch->taps; tap < end; tap++)
            sum +=
                floats_at(inputs, tap->input)[channel] * floats_at(values, tap->weights)[channel];
        ((float *)output)[channel] = midge_range_clamp(sum + bias[channel], range);
    }
}
