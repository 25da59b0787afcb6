#include "results/masks.h"

#include <math.h>
#include <stdlib.h>

#include "tensor.h"

size_t masks_class_count(const midge_tensor *tensor, const pixel_grid *grid) {
    if (grid->channels != 1)
        return grid->channels < MASK_ANY_CLASSES ? (size_t)grid->channels : 0;
    return tensor_is_plain_integer(tensor) ? MASK_ANY_CLASSES : 2;
}

static uint16_t best_channel(const midge_tensor *scores, const pixel_grid *grid, size_t pixel) {
    size_t best = 0;
    double best_score = -(double)INFINITY;
    for (size_t i = 0; i < (size_t)grid->channels; i++) {
        const double score = tensor_real(scores, grid_element(grid, pixel, i));
        if (score > best_score) {
            best_score = score;
            best = i;
        }
    }
    return (uint16_t)best;
}

// Foreground starts at a probability of 0.5, which is a logit of 0. Only logits go far below 0.
static double foreground_threshold(const midge_tensor *scores, size_t pixels) {
    for (size_t i = 0; i < pixels; i++) {
        if (tensor_real(scores, i) < -0.5)
            return 0;
    }
    return 0.5;
}

static uint16_t lone_channel(const midge_tensor *tensor, size_t pixel, double threshold) {
    const double value = tensor_real(tensor, pixel);
    return (uint16_t)(tensor_is_plain_integer(tensor) ? fmin(fmax(value, 0), UINT16_MAX)
                                                      : value > threshold);
}

void masks_find(const pixel_grid *grid, size_t top, answer *result) {
    const midge_tensor *tensor = &result->tensor;
    const size_t pixels = grid_pixels(grid);
    const size_t class_count = masks_class_count(tensor, grid);
    const double threshold = grid->channels == 1 ? foreground_threshold(tensor, pixels) : 0;

    uint16_t *classes = allocate(pixels, sizeof *classes);
    size_t *areas = allocate(class_count, sizeof *areas);
    for (size_t i = 0; i < pixels; i++) {
        classes[i] = grid->channels == 1 ? lone_channel(tensor, i, threshold)
                                         : best_channel(tensor, grid, i);
        areas[classes[i]]++;
    }

    result->kind = ANSWER_MASK;
    result->mask = (class_map){grid->width, grid->height, classes};
    result->findings = allocate(MIDGE_MIN(class_count, pixels), sizeof *result->findings);
    for (size_t i = 0; i < class_count; i++) {
        if (areas[i])
            result->findings[result->count++] = (finding){0, i, (double)areas[i] / (double)pixels};
    }
    answer_keep_best(result, 0, top);
    free(areas);
}
