// Buffers are placed one at a time, each in the lowest gap that is free for its whole lifetime. How
// well they pack depends on their order, so a few orders are tried. The search stops early at the
// lower bound: the most bytes that are live at once, which only overlapping buffers can beat.

#include "plan/layout.h"

#include "base/sort.h"

#define END UINT32_MAX

enum {
    // Looking for a gap compares a buffer with all others, so larger graphs use place_by_reuse.
    MOST_BUFFERS_FOR_GAPS = 4096,
};

typedef struct {
    midge_buffer *buffers;
    uint32_t *order; // Buffer numbers.
    uint32_t count;
    uint32_t alignment;
} layout;

// Orders ------------------------------------------------------------------------------------------

typedef uint64_t sort_key(const midge_buffer *buffer);

static uint64_t by_time(const midge_buffer *buffer) {
    return (uint64_t)buffer->first << 32 | ~buffer->last;
}

static uint64_t by_size_then_time(const midge_buffer *buffer) {
    return (uint64_t)~buffer->bytes << 32 | buffer->first;
}

static uint64_t by_size_then_time_reversed(const midge_buffer *buffer) {
    return (uint64_t)~buffer->bytes << 32 | ~buffer->first;
}

static uint64_t by_death(const midge_buffer *buffer) {
    return buffer->last;
}

typedef struct {
    const midge_buffer *buffers;
    sort_key *key;
} ordering;

static int compare_buffers(const void *argument, uint32_t a, uint32_t b) {
    const ordering *by = argument;
    const uint64_t key_a = by->key(&by->buffers[a]), key_b = by->key(&by->buffers[b]);
    return MIDGE_COMPARE(key_a, key_b);
}

static void sort(const layout *work, sort_key *key) {
    midge_argsort(work->order, work->count, compare_buffers, &(ordering){work->buffers, key});
}

// Placing -----------------------------------------------------------------------------------------

static bool live_together(const midge_buffer *a, const midge_buffer *b) {
    return a->first <= b->last && b->first <= a->last;
}

static bool may_overlap(const midge_buffer *output, const midge_buffer *input) {
    return output - input == output->overlapped && input->last == output->first;
}

// `buffer` must start at least `before` bytes before the start of `other`, or at least `after`
// bytes after it.
typedef struct {
    int64_t before;
    int64_t after;
} clearance;

static clearance clearance_of(const midge_buffer *buffer, const midge_buffer *other) {
    if (may_overlap(buffer, other))
        return (clearance){buffer->overlap.before, buffer->overlap.after};
    if (may_overlap(other, buffer))
        return (clearance){other->overlap.after, other->overlap.before};
    return (clearance){buffer->bytes, other->bytes};
}

// The lowest offset at which `buffer` fits. `lowest` heads the list of placed buffers, which is
// sorted by offset.
static uint64_t lowest_gap(const layout *work, uint32_t lowest, const midge_buffer *buffer) {
    int64_t offset = 0;
    // Raising the offset can turn an allowed overlap with an earlier buffer into a clash. In that
    // case the search starts again from `lowest`.
    bool is_overlapping = false;
    for (uint32_t at = lowest; at != END && work->buffers[at].offset < offset + buffer->bytes;) {
        const midge_buffer *other = &work->buffers[at];
        at = other->next;
        if (!live_together(buffer, other))
            continue;
        const clearance clear = clearance_of(buffer, other);
        if (offset + clear.before <= other->offset) {
            is_overlapping = true;
        } else if (offset < other->offset + clear.after) {
            offset =
                (other->offset + clear.after + work->alignment - 1) & -(int64_t)work->alignment;
            at = is_overlapping ? lowest : at;
            is_overlapping = false;
        }
    }
    return (uint64_t)offset;
}

// The functions below return the bytes spanned. Past 32 bits the offsets are meaningless.

static uint64_t place_in_order(const layout *work, sort_key *key) {
    sort(work, key);
    uint64_t total = 0;
    uint32_t lowest = END;
    // The first time round is for the fixed buffers, and the second for the others.
    for (uint32_t i = 0; i < 2 * work->count && total <= UINT32_MAX; i++) {
        const uint32_t number = work->order[i % work->count];
        midge_buffer *buffer = &work->buffers[number];
        if (buffer->is_fixed != (i < work->count))
            continue;
        const uint64_t offset =
            buffer->is_fixed ? buffer->offset : lowest_gap(work, lowest, buffer);
        buffer->offset = (uint32_t)offset;
        total = MIDGE_MAX(total, offset + buffer->bytes);

        uint32_t *link = &lowest;
        while (*link != END && work->buffers[*link].offset < offset)
            link = &work->buffers[*link].next;
        buffer->next = *link;
        *link = number;
    }
    return total;
}

// Takes the buffers in order of first use, and gives each the place of a dead buffer of the same
// size class, a power of two. The layout is looser, but takes n log n time for any graph.
static uint64_t place_by_reuse(const layout *births, const layout *deaths) {
    uint32_t vacant[33]; // For each size class, the head of a list of dead buffers.
    for (size_t i = 0; i < MIDGE_COUNT(vacant); i++)
        vacant[i] = END;

    uint64_t total = 0;
    for (uint32_t born = 0, dead = 0; born < births->count && total <= UINT32_MAX; born++) {
        midge_buffer *buffer = &births->buffers[births->order[born]];
        for (; deaths->buffers[deaths->order[dead]].last < buffer->first; dead++) {
            midge_buffer *leaving = &deaths->buffers[deaths->order[dead]];
            const uint32_t power = leaving->next;
            leaving->next = vacant[power];
            vacant[power] = deaths->order[dead];
        }
        uint32_t power = 6; // Keeps the heap's alignment.
        while (((uint64_t)1 << power) < buffer->bytes)
            power++;
        if (vacant[power] == END) {
            buffer->offset = (uint32_t)total;
            total += (uint64_t)1 << power;
        } else {
            buffer->offset = births->buffers[vacant[power]].offset;
            vacant[power] = births->buffers[vacant[power]].next;
        }
        buffer->next = power;
    }
    return total;
}

// The most bytes that are live at once, which is a lower bound for the layout. Returns 0 if any
// buffers may overlap, since the layout could then be smaller.
static uint64_t most_live_bytes(const layout *births, const layout *deaths) {
    uint64_t live = 0, most = 0;
    for (uint32_t born = 0, dead = 0; born < births->count; born++) {
        const midge_buffer *buffer = &births->buffers[births->order[born]];
        for (; deaths->buffers[deaths->order[dead]].last < buffer->first; dead++)
            live -= deaths->buffers[deaths->order[dead]].bytes;
        if (buffer->overlapped)
            return 0;
        live += buffer->bytes;
        most = MIDGE_MAX(most, live);
    }
    return most;
}

static uint64_t place_in_best_order(const layout *work, uint64_t bound) {
    static sort_key *const orders[] = {by_size_then_time, by_size_then_time_reversed, by_time};
    sort_key *best_order = orders[0];
    uint64_t best = UINT64_MAX;
    for (size_t i = 0; i < MIDGE_COUNT(orders); i++) {
        const uint64_t total = place_in_order(work, orders[i]);
        if (total == bound)
            return total;
        if (total < best) {
            best = total;
            best_order = orders[i];
        }
    }
    return place_in_order(work, best_order);
}

static bool is_exclusive(const midge_buffer *buffer) {
    return buffer->is_fixed && !buffer->may_cover;
}

static midge_status check_fixed(const midge_buffer *buffers, uint32_t count, midge_error *error) {
    for (const midge_buffer *a = buffers; a < buffers + count; a++) {
        for (const midge_buffer *b = buffers; is_exclusive(a) && b < a; b++) {
            if (is_exclusive(b) && live_together(a, b) && a->offset < b->offset + b->bytes &&
                b->offset < a->offset + a->bytes)
                return midge_fail(error, MIDGE_ERROR_MODEL,
                                  "the offline memory plan overlaps two tensors that are live at "
                                  "node %u: %u bytes at offset %u, and %u at %u",
                                  (unsigned)MIDGE_MAX(a->first, b->first), (unsigned)b->bytes,
                                  (unsigned)b->offset, (unsigned)a->bytes, (unsigned)a->offset);
        }
    }
    return MIDGE_OK;
}

// A loose layout ignores the offline plan, which an operator with scratch inputs depends on.
static midge_status check_no_scratch(const midge_buffer *buffers, uint32_t count,
                                     midge_error *error) {
    for (const midge_buffer *buffer = buffers; buffer < buffers + count; buffer++) {
        if (buffer->may_cover)
            return midge_fail(error, MIDGE_ERROR_UNSUPPORTED,
                              "node %u needs the offline memory plan, but a buffer follows one "
                              "only for up to %d tensors",
                              (unsigned)buffer->first, MOST_BUFFERS_FOR_GAPS);
    }
    return MIDGE_OK;
}

static midge_status lay_out(midge_buffer *buffers, uint32_t count, bool is_tight,
                            midge_memory *memory, uint32_t *total, midge_error *error) {
    uint32_t *orders = midge_allocate(memory, MIDGE_TEMPORARY, count, 2 * sizeof *orders);
    if (!orders)
        return MIDGE_ERROR_MEMORY;
    const uint32_t alignment = (uint32_t)midge_memory_alignment(memory);
    const layout births = {buffers, orders, count, alignment};
    const layout deaths = {buffers, orders + count, count, alignment};
    MIDGE_TRY(is_tight ? check_fixed(buffers, count, error)
                       : check_no_scratch(buffers, count, error));
    sort(&births, by_time);
    sort(&deaths, by_death);

    const uint64_t bytes = is_tight
                               ? place_in_best_order(&births, most_live_bytes(&births, &deaths))
                               : place_by_reuse(&births, &deaths);
    if (bytes > UINT32_MAX - alignment)
        return midge_fail(error, MIDGE_ERROR_UNSUPPORTED,
                          "the activations are past the limit of 4 GiB");
    *total = (uint32_t)midge_round_up((size_t)bytes, alignment);
    return MIDGE_OK;
}

midge_status midge_lay_out(midge_buffer *buffers, uint32_t count, midge_memory *memory,
                           uint32_t *total, midge_error *error) {
    return lay_out(buffers, count, count <= MOST_BUFFERS_FOR_GAPS, memory, total, error);
}

midge_status midge_lay_out_loosely(midge_buffer *buffers, uint32_t count, midge_memory *memory,
                                   uint32_t *total, midge_error *error) {
    return lay_out(buffers, count, false, memory, total, error);
}
