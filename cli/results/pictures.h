// An output that is itself a picture, as from super-resolution, style transfer or depth estimation.

#ifndef MIDGE_CLI_RESULTS_PICTURES_H
#define MIDGE_CLI_RESULTS_PICTURES_H

#include "input/image.h"
#include "results/answer.h"
#include "results/grid.h"
#include "results/producers.h"

typedef struct picture_clues {
    const midge_tensor *tensor;
    pixel_grid grid;
    const producer *source;
    pixel_grid input;
    const cli_image *image; // NULL if no input came from an image.
} picture_clues;

// Whether the output is a picture and not a mask. If it is, sets the values of black and white.
bool pictures_recognize(const picture_clues *clues, picture_scale *scale);

// Makes the picture from the answer's tensor.
void pictures_render(const pixel_grid *grid, const picture_scale *scale, answer *result);

#endif
