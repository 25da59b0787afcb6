#include "base/sort.h"

typedef struct {
    uint32_t *items;
    midge_comparison *compare;
    const void *argument;
} heap;

static bool goes_before(const heap *self, size_t a, size_t b) {
    const int order = self->compare(self->argument, self->items[a], self->items[b]);
    return order ? order < 0 : self->items[a] < self->items[b];
}

static void swap(const heap *self, size_t a, size_t b) {
    const uint32_t held = self->items[a];
    self->items[a] = self->items[b];
    self->items[b] = held;
}

static void sift_down(const heap *self, size_t parent, size_t end) {
    for (size_t child; (child = 2 * parent + 1) < end; parent = child) {
        child += child + 1 < end && goes_before(self, child, child + 1);
        if (!goes_before(self, parent, child))
            return;
        swap(self, parent, child);
    }
}

void midge_sort(uint32_t *items, uint32_t count, midge_comparison *compare, const void *argument) {
    heap self = {.compare = compare, .argument = argument};
    self.items = items;
    for (size_t i = count / 2; i-- > 0;)
        sift_down(&self, i, count);
    for (size_t end = count; end-- > 1;) {
        swap(&self, 0, end);
        sift_down(&self, 0, end);
    }
}

void midge_rank(uint32_t *items, uint32_t count, midge_comparison *compare, const void *argument) {
    for (uint32_t i = 0; i < count; i++)
        items[i] = i;
    midge_sort(items, count, compare, argument);
}
