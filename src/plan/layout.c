// Buffers are placed one at a time, each in the lowest gap that is free for its whole life. How
// well that packs depends on their order, so a few orders are tried, until one meets the bound that
// no layout can beat: the most bytes that are live at once.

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
    midge_rank(work->order, work->count, compare_buffers, &(ordering){work->buffers, key});
}

// Placing -----------------------------------------------------------------------------------------

// The functions below return the bytes spanned. Past 32 bits the offsets are meaningless.

static uint64_t place_in_order(const layout *work, sort_key *key) {
    sort(work, key);
    uint64_t total = 0;
    uint32_t lowest = END; // Heads a list of the placed buffers, by offset.
    for (uint32_t i = 0; i < work->count && total <= UINT32_MAX; i++) {
        midge_buffer *buffer = &work->buffers[work->order[i]];
        uint64_t offset = 0;
        for (uint32_t at = lowest; at != END; at = work->buffers[at].next) {
            const midge_buffer *other = &work->buffers[at];
            if (other->offset >= offset + buffer->bytes)
                break;
            if (other->first <= buffer->last && buffer->first <= other->last)
                offset = MIDGE_MAX(offset, (uint64_t)other->offset + other->bytes);
        }
        buffer->offset = (uint32_t)offset;
        total = MIDGE_MAX(total, offset + buffer->bytes);

        uint32_t *link = &lowest;
        while (*link != END && work->buffers[*link].offset < offset)
            link = &work->buffers[*link].next;
        buffer->next = *link;
        *link = work->order[i];
    }
    return total;
}

// Goes through time, and gives each buffer the place of a dead one that is about its size. The
// layout is looser, but takes time in proportion to n log n for any graph.
static uint64_t place_by_reuse(const layout *births, const layout *deaths) {
    uint32_t vacant[33]; // For each power of two, heads a list of dead buffers that had that much.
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

static uint64_t most_live_bytes(const layout *births, const layout *deaths) {
    uint64_t live = 0, most = 0;
    for (uint32_t born = 0, dead = 0; born < births->count; born++) {
        const midge_buffer *buffer = &births->buffers[births->order[born]];
        for (; deaths->buffers[deaths->order[dead]].last < buffer->first; dead++)
            live -= deaths->buffers[deaths->order[dead]].bytes;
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

midge_status midge_lay_out(midge_buffer *buffers, uint32_t count, midge_memory *memory,
                           uint32_t *total, midge_error *error) {
    uint32_t *orders = midge_allocate(memory, MIDGE_TEMPORARY, count, 2 * sizeof *orders);
    if (!orders)
        return MIDGE_ERROR_MEMORY;
    const layout births = {buffers, orders, count};
    const layout deaths = {buffers, orders + count, count};
    sort(&births, by_time);
    sort(&deaths, by_death);

    const uint64_t bytes = count <= MOST_BUFFERS_FOR_GAPS
                               ? place_in_best_order(&births, most_live_bytes(&births, &deaths))
                               : place_by_reuse(&births, &deaths);
    if (bytes > UINT32_MAX)
        return midge_fail(error, MIDGE_ERROR_UNSUPPORTED,
                          "the activations are past the limit of 4 GiB");
    *total = (uint32_t)bytes;
    return MIDGE_OK;
}
