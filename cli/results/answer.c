#include "results/answer.h"

#include <math.h>
#include <stdlib.h>

#include "base/sort.h"

static int best_first(const void *left, const void *right) {
    const finding *a = left;
    const finding *b = right;
    if (!isnan(a->score) != !isnan(b->score))
        return isnan(a->score) ? 1 : -1;
    if (islessgreater(a->score, b->score))
        return a->score < b->score ? 1 : -1;
    const int order = MIDGE_COMPARE(a->index, b->index);
    return order ? order : MIDGE_COMPARE(a->candidate, b->candidate);
}

void answer_keep_best(answer *result, size_t first, size_t top) {
    const size_t count = result->count - first;
    qsort(result->findings + first, count, sizeof *result->findings, best_first);
    result->count = first + MIDGE_MIN(count, top);
}

double finding_share(const finding *found) {
    const size_t cells = (size_t)found->mask.width * (size_t)found->mask.height;
    size_t inside = 0;
    for (size_t i = 0; i < cells; i++)
        inside += found->mask.classes[i];
    const double *box = found->box;
    return (box[RIGHT] - box[LEFT]) * (box[BOTTOM] - box[TOP]) * (double)inside / (double)cells;
}

void answer_free(answer *result) {
    for (size_t i = 0; i < result->count; i++)
        free(result->findings[i].mask.classes);
    free(result->points);
    free(result->findings);
    free(result->mask.classes);
    free(result->image.rgb);
    *result = (answer){ANSWER_NONE};
}
