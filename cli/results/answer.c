#include "results/answer.h"

#include <math.h>
#include <stdlib.h>

static int best_first(const void *left, const void *right) {
    const finding *a = left;
    const finding *b = right;
    if (!isnan(a->score) != !isnan(b->score))
        return isnan(a->score) ? 1 : -1;
    if (islessgreater(a->score, b->score))
        return a->score < b->score ? 1 : -1;
    return (a->index > b->index) - (a->index < b->index);
}

void answer_keep_best(answer *result, size_t first, size_t top) {
    const size_t count = result->count - first;
    qsort(result->findings + first, count, sizeof *result->findings, best_first);
    result->count = first + MIDGE_MIN(count, top);
}

void answer_free(answer *result) {
    free(result->findings);
    free(result->mask.classes);
    free(result->image.rgb);
    *result = (answer){ANSWER_NONE};
}
