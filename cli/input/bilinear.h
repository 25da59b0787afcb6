// Bilinear interpolation between the centres of pixels, without smoothing.

#ifndef MIDGE_CLI_INPUT_BILINEAR_H
#define MIDGE_CLI_INPUT_BILINEAR_H

#include <math.h>
#include <stddef.h>

// The two pixels on either side of a position along one axis.
typedef struct neighbors {
    size_t low;
    size_t high;
    float weight; // Of the high one.
} neighbors;

// `fraction` goes from 0 to 1 over an axis of `size` pixels. The position is a float, as in OpenCV.
static inline neighbors bilinear_neighbors(double fraction, int size) {
    const float position = (float)fmin(fmax(fraction * size - 0.5, 0), size - 1);
    const size_t low = (size_t)position;
    return (neighbors){low, low + (low + 1 < (size_t)size), position - (float)low};
}

#endif
