#include "base/sort.h"

static bool is_ahead(const midge_queue *queue, uint32_t a, uint32_t b) {
    const int order = queue->compare(queue->argument, a, b);
    return (order ? order < 0 : a < b) != queue->is_reversed;
}

static void swap(uint32_t *items, size_t a, size_t b) {
    const uint32_t held = items[a];
    items[a] = items[b];
    items[b] = held;
}

static void sift_down(const midge_queue *queue, size_t parent) {
    uint32_t *items = queue->items;
    for (size_t child; (child = 2 * parent + 1) < queue->count; parent = child) {
        child += child + 1 < queue->count && is_ahead(queue, items[child + 1], items[child]);
        if (!is_ahead(queue, items[child], items[parent]))
            return;
        swap(items, parent, child);
    }
}

void midge_queue_start(const midge_queue *queue) {
    for (size_t i = queue->count / 2; i-- > 0;)
        sift_down(queue, i);
}

void midge_queue_settle(const midge_queue *queue) {
    sift_down(queue, 0);
}

void midge_queue_pop(midge_queue *queue) {
    swap(queue->items, 0, --queue->count);
    midge_queue_settle(queue);
}

void midge_rank_first(uint32_t *items, uint32_t wanted, uint32_t count, midge_comparison *compare,
                      const void *argument) {
    midge_queue queue = {items, wanted, compare, argument, .is_reversed = true};
    for (uint32_t i = 0; i < wanted; i++)
        items[i] = i;
    midge_queue_start(&queue);
    // Each remaining item replaces the worst one kept so far, if it sorts before that one.
    for (uint32_t item = wanted; wanted && item < count; item++) {
        if (is_ahead(&queue, items[0], item)) {
            items[0] = item;
            midge_queue_settle(&queue);
        }
    }
    while (queue.count > 1)
        midge_queue_pop(&queue);
}

void midge_argsort(uint32_t *items, uint32_t count, midge_comparison *compare,
                   const void *argument) {
    midge_rank_first(items, count, count, compare, argument);
}
