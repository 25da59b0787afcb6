// Fitting an image into a detector's input without changing its proportions.

#ifndef MIDGE_CLI_INPUT_LETTERBOX_H
#define MIDGE_CLI_INPUT_LETTERBOX_H

#include "input/pixels.h"
#include "input/port.h"

// Resizes an area of `whole` into `fitted`, whose size and memory the caller provides, and fills
// the rest with the recipe's border. Returns the part of `fitted` that the image covers.
pixel_area letterbox(const picture *whole, pixel_area area, const image_recipe *recipe,
                     const picture *fitted);

#endif
