#include "evaluate/accuracy.h"

#include <stdlib.h>

#include "base/sort.h"

static int worst_class_first(const void *left, const void *right) {
    const class_accuracy *a = left;
    const class_accuracy *b = right;
    int order = MIDGE_COMPARE((uint64_t)a->correct * b->total, (uint64_t)b->correct * a->total);
    if (!order)
        order = MIDGE_COMPARE(b->total, a->total);
    return order ? order : MIDGE_COMPARE(a->index, b->index);
}

static int commonest_first(const void *left, const void *right) {
    const confusion *a = left;
    const confusion *b = right;
    int order = MIDGE_COMPARE(b->count, a->count);
    if (!order)
        order = MIDGE_COMPARE(a->index, b->index);
    return order ? order : MIDGE_COMPARE(a->answer, b->answer);
}

// Starts from an entry for every class of the model.
static void rank_classes(size_t count, accuracy *self) {
    for (size_t i = 0; i < count; i++) {
        if (self->classes[i].total)
            self->classes[self->class_count++] = self->classes[i];
    }
    qsort(self->classes, self->class_count, sizeof *self->classes, worst_class_first);
}

// Starts from an entry for every mistake, with a count of 1, so that sorting brings equal ones
// together.
static void rank_confusions(size_t count, accuracy *self) {
    confusion *items = self->confusions;
    qsort(items, count, sizeof *items, commonest_first);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && commonest_first(&items[first], &items[end]) == 0)
            end++;
        items[self->confusion_count++] =
            (confusion){items[first].index, items[first].answer, end - first};
    }
    qsort(items, self->confusion_count, sizeof *items, commonest_first);
}

accuracy accuracy_of(const evaluation *job, size_t model) {
    accuracy self = {.classes = allocate(job->class_count, sizeof *self.classes),
                     .confusions = allocate(job->scored_count, sizeof *self.confusions)};
    size_t mistakes = 0;
    for (size_t file = 0; file < job->data.files.count; file++) {
        const file_result *result = &job->results[file];
        if (!result->is_scored)
            continue;
        const uint32_t index = job->data.classes[file];
        const bool is_correct = result->answers[model] == index;
        class_accuracy *own = &self.classes[index];
        *own = (class_accuracy){index, own->correct + is_correct, own->total + 1};
        self.correct += is_correct;
        self.correct_in_top_5 += result->is_in_top_5[model];
        if (!is_correct)
            self.confusions[mistakes++] = (confusion){index, result->answers[model], 1};
    }
    rank_classes(job->class_count, &self);
    rank_confusions(mistakes, &self);
    return self;
}

void accuracy_free(accuracy *self) {
    free(self->classes);
    free(self->confusions);
}
