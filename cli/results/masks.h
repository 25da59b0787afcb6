// The classes in an output that segments an image. It has a score for each pixel and class, or one
// score for each pixel's being foreground, or an integer class for each pixel.

#ifndef MIDGE_CLI_RESULTS_MASKS_H
#define MIDGE_CLI_RESULTS_MASKS_H

#include "results/answer.h"
#include "results/grid.h"

// Returns the number of classes in a mask: 0 if the tensor is not shaped like one, and
// MASK_ANY_CLASSES if it holds class indices.
enum { MASK_ANY_CLASSES = UINT16_MAX + 1 };
size_t masks_class_count(const midge_tensor *tensor, const pixel_grid *grid);

// Finds each pixel's class in the answer's tensor, and the `top` classes with the most pixels.
void masks_find(const pixel_grid *grid, size_t top, answer *result);

#endif
