// Buffers that are live together may overlap, so their sizes cannot just be added. A sweep over the
// nodes keeps the length of their union in a segment tree.

#include "profile/peak.h"

#include <stdlib.h>

#include "base/sort.h"
#include "status.h"

typedef struct {
    uint32_t node;
    int32_t change; // 1 where a buffer's life starts, and -1 after it has ended.
    size_t low;
    size_t high;
} event;

// A node of the segment tree: the bytes between two edges. Span 1 is the root, and the children of
// span n are 2n and 2n + 1.
typedef struct {
    int32_t buffers; // The live buffers that cover this whole span, but not its whole parent.
    size_t bytes_in_use;
} span;

typedef struct {
    size_t *edges; // Where each buffer starts and ends, in order.
    span *spans;
} segment_tree;

// NOLINTNEXTLINE(misc-no-recursion): each call halves the span.
static void apply(const segment_tree *tree, size_t number, size_t first_edge, size_t last_edge,
                  const event *next) {
    const size_t low = tree->edges[first_edge], high = tree->edges[last_edge];
    if (next->high <= low || high <= next->low)
        return;
    span *own = &tree->spans[number];
    if (next->low <= low && high <= next->high) {
        own->buffers += next->change;
    } else {
        const size_t middle = (first_edge + last_edge) / 2;
        apply(tree, 2 * number, first_edge, middle, next);
        apply(tree, 2 * number + 1, middle, last_edge, next);
    }
    own->bytes_in_use = own->buffers ? high - low : 0;
    if (!own->buffers && last_edge - first_edge > 1)
        own->bytes_in_use =
            tree->spans[2 * number].bytes_in_use + tree->spans[2 * number + 1].bytes_in_use;
}

static int lowest_first(const void *left, const void *right) {
    const size_t a = *(const size_t *)left;
    const size_t b = *(const size_t *)right;
    return MIDGE_COMPARE(a, b);
}

static int by_node_with_ends_first(const void *left, const void *right) {
    const event *a = left;
    const event *b = right;
    return a->node == b->node ? a->change - b->change : a->node < b->node ? -1 : 1;
}

arena_peak peak_find(const midge_arena *arena) {
    const size_t count = (size_t)2 * arena->count;
    event *events = allocate(count, sizeof *events);
    const segment_tree tree = {allocate(count, sizeof(size_t)), allocate(4 * count, sizeof(span))};
    for (size_t i = 0; i < arena->count; i++) {
        const midge_arena_buffer *buffer = &arena->buffers[i];
        const size_t low = tree.edges[2 * i] = buffer->offset;
        const size_t high = tree.edges[2 * i + 1] = low + buffer->bytes;
        events[2 * i] = (event){buffer->first, 1, low, high};
        events[2 * i + 1] = (event){buffer->last + 1, -1, low, high};
    }
    qsort(tree.edges, count, sizeof *tree.edges, lowest_first);
    qsort(events, count, sizeof *events, by_node_with_ends_first);

    arena_peak peak = {0, 0};
    for (const event *next = events; next < events + count; next++) {
        apply(&tree, 1, 0, count - 1, next);
        if (tree.spans[1].bytes_in_use > peak.bytes)
            peak = (arena_peak){next->node, tree.spans[1].bytes_in_use};
    }
    free(tree.spans);
    free(tree.edges);
    free(events);
    return peak;
}
