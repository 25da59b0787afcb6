// A tensor seen as rows and columns of pixels, each with some channels.

#ifndef MIDGE_CLI_RESULTS_GRID_H
#define MIDGE_CLI_RESULTS_GRID_H

#include "status.h"

struct cli_session;

// All zeros if the tensor has no such shape.
typedef struct pixel_grid {
    int32_t height;
    int32_t width;
    int32_t channels;
    bool has_channels_first;
} pixel_grid;

// The grid of a shape that has a batch axis, with the channels where they seem to be.
pixel_grid grid_of_shape(const midge_shape *shape);

// Returns the grid of the first input that is an image, or else is shaped like one.
pixel_grid grid_of_input(const struct cli_session *session);

// The channels may come first or last. Chooses the order that matches the input's aspect ratio.
pixel_grid grid_of_output(const midge_tensor *output, const pixel_grid *input);

static inline size_t grid_pixels(const pixel_grid *grid) {
    return (size_t)grid->height * (size_t)grid->width;
}

// The position in the tensor of one channel of a pixel.
static inline size_t grid_element(const pixel_grid *grid, size_t pixel, size_t channel) {
    return grid->has_channels_first ? channel * grid_pixels(grid) + pixel
                                    : pixel * (size_t)grid->channels + channel;
}

#endif
