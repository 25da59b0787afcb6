#include "results/object_masks.h"

#include <stdlib.h>

#include "input/bilinear.h"
#include "tensor.h"

static void sum_prototypes(const candidate_table *table, const double *prototypes, size_t row,
                           double *logits) {
    const pixel_grid *grid = &table->prototype_grid;
    double *coefficients = allocate((size_t)grid->channels, sizeof *coefficients);
    for (size_t i = 0; i < (size_t)grid->channels; i++)
        coefficients[i] = candidate_value(table, row, table->extra_column + i);
    for (size_t pixel = 0; pixel < grid_pixels(grid); pixel++) {
        double sum = 0;
        for (size_t i = 0; i < (size_t)grid->channels; i++)
            sum += coefficients[i] * prototypes[grid_element(grid, pixel, i)];
        logits[pixel] = sum;
    }
    free(coefficients);
}

static double between(neighbors pair, double low, double high) {
    return low + (double)pair.weight * (high - low);
}

static class_map cut_mask(const candidate_table *table, const double *logits, const double *box) {
    const pixel_grid *grid = &table->prototype_grid;
    const double width = box[RIGHT] - box[LEFT], height = box[BOTTOM] - box[TOP];
    class_map mask = {(int)fmax(round(width * table->input.width), 1),
                      (int)fmax(round(height * table->input.height), 1)};
    uint16_t *to = mask.classes = allocate((size_t)mask.width * (size_t)mask.height, sizeof *to);
    for (int row = 0; row < mask.height; row++) {
        const neighbors y =
            bilinear_neighbors(box[TOP] + height * (row + 0.5) / mask.height, grid->height);
        const double *above = logits + y.low * (size_t)grid->width;
        const double *below = logits + y.high * (size_t)grid->width;
        for (int column = 0; column < mask.width; column++) {
            const neighbors x =
                bilinear_neighbors(box[LEFT] + width * (column + 0.5) / mask.width, grid->width);
            *to++ = between(y, between(x, above[x.low], above[x.high]),
                            between(x, below[x.low], below[x.high])) > 0;
        }
    }
    return mask;
}

void object_masks_find(const candidate_table *table, answer *result) {
    const size_t pixels = grid_pixels(&table->prototype_grid);
    const size_t count = pixels * (size_t)table->prototype_grid.channels;
    double *prototypes = allocate(count, sizeof *prototypes);
    double *logits = allocate(pixels, sizeof *logits);
    tensor_reals(table->prototypes, 0, count, prototypes);
    for (finding *found = result->findings; found < result->findings + result->count; found++) {
        sum_prototypes(table, prototypes, found->candidate, logits);
        found->mask = cut_mask(table, logits, found->box);
    }
    free(logits);
    free(prototypes);
}
