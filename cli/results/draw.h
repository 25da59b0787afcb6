// Drawing boxes and masks, with their labels, on the image that they were found in.

#ifndef MIDGE_CLI_RESULTS_DRAW_H
#define MIDGE_CLI_RESULTS_DRAW_H

#include "input/pixels.h"
#include "results/answer.h"

// Paints over the picture. Takes an answer of boxes, or a mask.
void draw_answer(const picture *canvas, const answer *source);

#endif
