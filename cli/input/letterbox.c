#include "input/letterbox.h"

#include <string.h>

#include "input/bilinear.h"

// Halves go to the even number, as in Python.
static pixel_area place(pixel_area area, image_fit fit, const picture *fitted) {
    const double scale =
        fmin((double)fitted->width / area.width, (double)fitted->height / area.height);
    const int width = (int)fmax(nearbyint(area.width * scale), 1);
    const int height = (int)fmax(nearbyint(area.height * scale), 1);
    if (fit == FIT_CORNER)
        return (pixel_area){0, 0, width, height};
    return (pixel_area){(fitted->width - width) / 2, (fitted->height - height) / 2, width, height};
}

static uint8_t *row_of(const picture *image, pixel_area area, size_t y) {
    return image->rgb + (((size_t)area.top + y) * (size_t)image->width + (size_t)area.left) * RGB;
}

// Detectors are trained and judged on images that OpenCV shrinks, without the smoothing that image
// libraries apply. Their scores follow even its rounding, so this is its arithmetic: weights have
// 11 bits, and each row's share is cut to 2 bits after the point.
enum { ONE = 1 << 11 };

static int weight_of(neighbors pair) {
    return (int)lrintf(pair.weight * ONE);
}

static int share_of_row(int left, int right, int right_weight, int row_weight) {
    return (((left * (ONE - right_weight) + right * right_weight) >> 4) * row_weight) >> 16;
}

pixel_area letterbox(const picture *whole, pixel_area area, const image_recipe *recipe,
                     const picture *fitted) {
    const pixel_area placed = place(area, recipe->fit, fitted);
    memset(fitted->rgb, recipe->border, (size_t)fitted->width * (size_t)fitted->height * RGB);
    for (int row = 0; row < placed.height; row++) {
        const neighbors y = bilinear_neighbors((row + 0.5) / placed.height, area.height);
        const uint8_t *above = row_of(whole, area, y.low), *below = row_of(whole, area, y.high);
        uint8_t *to = row_of(fitted, placed, (size_t)row);
        for (int column = 0; column < placed.width; column++) {
            const neighbors x = bilinear_neighbors((column + 0.5) / placed.width, area.width);
            const int across = weight_of(x), down = weight_of(y);
            for (size_t i = 0; i < RGB; i++) {
                const size_t left = x.low * RGB + i, right = x.high * RGB + i;
                const int quarters = share_of_row(above[left], above[right], across, ONE - down) +
                                     share_of_row(below[left], below[right], across, down);
                *to++ = (uint8_t)((quarters + 2) >> 2);
            }
        }
    }
    return placed;
}
