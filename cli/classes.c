#include "classes.h"

#include <math.h>
#include <stdlib.h>

#include "base/shape.h"
#include "tensor.h"
#include "text.h"

typedef struct {
    double score;
    size_t index;
} scored_class;

size_t classes_count(const midge_tensor *tensor) {
    const midge_shape *shape = &tensor->shape;
    if (!midge_type_in(tensor->type, REAL_TYPES) || shape->rank == 0 || tensor->bytes == 0 ||
        midge_shape_product(shape, 1, shape->rank - 1) != 1)
        return 0;
    return (size_t)midge_shape_from_end(shape, 0);
}

static size_t row_count(const midge_tensor *scores) {
    return (size_t)midge_shape_product(&scores->shape, 0, scores->shape.rank - 1);
}

// NaN goes last, and ties go to the lower index.
static int best_first(const void *left, const void *right) {
    const scored_class *a = left;
    const scored_class *b = right;
    if (!isnan(a->score) != !isnan(b->score))
        return isnan(a->score) ? 1 : -1;
    if (islessgreater(a->score, b->score))
        return a->score < b->score ? 1 : -1;
    return (a->index > b->index) - (a->index < b->index);
}

// The caller frees the result.
static scored_class *rank_row(const midge_tensor *scores, size_t row) {
    const size_t count = classes_count(scores);
    scored_class *ranked = allocate(count, sizeof *ranked);
    for (size_t i = 0; i < count; i++)
        ranked[i] = (scored_class){tensor_real(scores, row * count + i), i};
    qsort(ranked, count, sizeof *ranked, best_first);
    return ranked;
}

void classes_print(const midge_tensor *scores, const label_list *labels, size_t top) {
    top = MIDGE_MIN(top, classes_count(scores));
    for (size_t row = 0; row < row_count(scores); row++) {
        if (row_count(scores) > 1)
            printf("  row %zu\n", row);
        scored_class *ranked = rank_row(scores, row);
        for (const scored_class *entry = ranked; entry < ranked + top; entry++) {
            printf("  %8.4f  ", entry->score);
            if (labels->count) {
                text_print(stdout, labels->names[entry->index]);
                printf(" (class %zu)\n", entry->index);
            } else {
                printf("class %zu\n", entry->index);
            }
        }
        free(ranked);
    }
}

json_t *classes_json(const midge_tensor *scores, const label_list *labels, size_t top) {
    top = MIDGE_MIN(top, classes_count(scores));
    json_t *list = json_array();
    for (size_t row = 0; row < row_count(scores); row++) {
        scored_class *ranked = rank_row(scores, row);
        for (const scored_class *entry = ranked; entry < ranked + top; entry++) {
            const char *label = labels->count ? labels->names[entry->index] : NULL;
            json_array_append_new(list, json_pack("{s:I, s:I, s:o, s:o}", "row", (json_int_t)row,
                                                  "index", (json_int_t)entry->index, "label",
                                                  json_from_text(label), "score",
                                                  json_from_real(entry->score)));
        }
        free(ranked);
    }
    return list;
}
