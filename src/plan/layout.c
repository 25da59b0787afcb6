// Buffers are placed one at a time, each in the lowest gap that is free for its whole lifetime. How
// well they pack depends on their order, so a few orders are tried. The search stops early at the
// lower bound: the most bytes that are live at once, which only overlapping buffers can beat.

#include "plan/layout.h"

#include "base/sort.h"

#define END UINT32_MAX
#define UNPLACED (END - 1) // The `next` of a buffer that has no offset yet.

enum {
    // Looking for a gap compares a buffer with all that are live with it. That may be all the
    // others, so larger graphs use place_by_reuse.
    MOST_BUFFERS_FOR_GAPS = 4096,
};

// An entry of an index that finds the buffers that are live at some time. The entries are in order
// of the buffers' first nodes, and form a Fenwick tree: entry i, counted from 1, also stands for a
// run of entries that ends with it, and whose length is the lowest set bit of i.
typedef struct {
    uint16_t buffer;
    uint16_t last_to_die; // The buffer of the run that is live the latest.
} timeline_entry;

typedef struct {
    midge_buffer *buffers;
    timeline_entry *timeline; // Only for a tight layout.
    uint32_t *order;          // Buffer numbers.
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

// Neighbours: the placed buffers that are live together with a buffer -----------------------------

static uint32_t entries_in_run(uint32_t entry) {
    return entry & (0 - entry);
}

// The layout's order must be by_time.
static void make_timeline(const layout *work) {
    timeline_entry *entries = work->timeline;
    for (uint32_t i = 1; i <= work->count; i++) {
        const uint16_t number = (uint16_t)work->order[i - 1];
        uint16_t latest = number;
        for (uint32_t part = 1; part < entries_in_run(i); part *= 2) {
            const uint16_t other = entries[i - part - 1].last_to_die;
            latest = work->buffers[other].last > work->buffers[latest].last ? other : latest;
        }
        entries[i - 1] = (timeline_entry){number, latest};
    }
}

// The number of buffers that become live no later than `node`.
static uint32_t count_born(const layout *work, uint32_t node) {
    uint32_t low = 0, high = work->count;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (work->buffers[work->timeline[middle].buffer].first <= node)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// A stable sort of a list by the digit of its offsets that starts at bit `shift`.
enum { DIGIT_BITS = 3, DIGITS = 1 << DIGIT_BITS };

static uint32_t sort_by_digit(midge_buffer *buffers, uint32_t list, uint32_t shift) {
    uint32_t heads[DIGITS], *tails[DIGITS];
    for (size_t digit = 0; digit < DIGITS; digit++)
        tails[digit] = &heads[digit];
    for (; list != END; list = buffers[list].next) {
        const uint32_t digit = buffers[list].offset >> shift & (DIGITS - 1);
        *tails[digit] = list;
        tails[digit] = &buffers[list].next;
    }
    for (size_t digit = DIGITS; digit-- > 0; list = heads[digit])
        *tails[digit] = list;
    return list;
}

// Links the neighbours of `buffer` in order of their offsets, and returns the first.
static uint32_t list_neighbours(const layout *work, const midge_buffer *buffer) {
    midge_buffer *buffers = work->buffers;
    uint32_t list = END, differing_bits = 0;
    for (uint32_t i = count_born(work, buffer->last); i > 0;) {
        const timeline_entry entry = work->timeline[i - 1];
        i -= buffers[entry.last_to_die].last < buffer->first ? entries_in_run(i) : 1;
        midge_buffer *other = &buffers[entry.buffer];
        if (other->last < buffer->first || other->next == UNPLACED)
            continue;
        differing_bits |= list == END ? 0 : other->offset ^ buffers[list].offset;
        other->next = list;
        list = entry.buffer;
    }
    for (uint32_t shift = 0; differing_bits; shift += DIGIT_BITS, differing_bits >>= DIGIT_BITS) {
        if (differing_bits & (DIGITS - 1))
            list = sort_by_digit(buffers, list, shift);
    }
    return list;
}

static void unplace_all(const layout *work) {
    for (uint32_t i = 0; i < work->count; i++)
        work->buffers[i].next = UNPLACED;
}

// Placing -----------------------------------------------------------------------------------------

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

// The lowest offset at which `buffer` fits.
static uint64_t lowest_gap(const layout *work, const midge_buffer *buffer) {
    const uint32_t lowest = list_neighbours(work, buffer);
    int64_t offset = 0;
    // Raising the offset can turn an allowed overlap with an earlier buffer into a clash. In that
    // case the search starts again from `lowest`.
    bool is_overlapping = false;
    for (uint32_t at = lowest; at != END && work->buffers[at].offset < offset + buffer->bytes;) {
        const midge_buffer *other = &work->buffers[at];
        at = other->next;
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

// Gives up once the layout spans more than `most` bytes.
static uint64_t place_in_order(const layout *work, sort_key *key, uint64_t most) {
    sort(work, key);
    uint64_t total = 0;
    unplace_all(work);
    // The first time round is for the fixed buffers, and the second for the others.
    for (uint32_t i = 0; i < 2 * work->count && total <= most; i++) {
        midge_buffer *buffer = &work->buffers[work->order[i % work->count]];
        if (buffer->is_fixed != (i < work->count))
            continue;
        const uint64_t offset = buffer->is_fixed ? buffer->offset : lowest_gap(work, buffer);
        buffer->offset = (uint32_t)offset;
        total = MIDGE_MAX(total, offset + buffer->bytes);
        buffer->next = END;
    }
    return total;
}

// Takes the buffers in order of first use, and gives each the place of a dead buffer of the same
// size class, a power of two. The layout is looser, but takes n log n time for any graph.
static MIDGE_OWN_FRAME uint64_t place_by_reuse(const layout *births, const layout *deaths) {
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

// The first of the orders is usually the best. So it goes first if it may reach the bound, which
// ends the search. Without a bound it goes last, so that its layout need not be made again.
static uint64_t place_in_best_order(const layout *work, uint64_t bound) {
    static sort_key *const orders[] = {by_size_then_time, by_size_then_time_reversed, by_time};
    enum { LAST = MIDGE_COUNT(orders) - 1 };
    sort_key *best_order = NULL;
    uint64_t best = UINT32_MAX;
    for (size_t i = 0; i <= LAST; i++) {
        sort_key *order = orders[bound ? i : LAST - i];
        const uint64_t total = place_in_order(work, order, best);
        if (total > best)
            continue;
        if (total == bound || i == LAST)
            return total;
        best = total;
        best_order = order;
    }
    return best_order ? place_in_order(work, best_order, best) : UINT64_MAX;
}

static bool is_exclusive(const midge_buffer *buffer) {
    return buffer->is_fixed && !buffer->may_cover;
}

static midge_status check_fixed(const layout *work, midge_error *error) {
    unplace_all(work);
    for (midge_buffer *a = work->buffers; a < work->buffers + work->count; a++) {
        if (!is_exclusive(a))
            continue;
        for (uint32_t at = list_neighbours(work, a); at != END; at = work->buffers[at].next) {
            const midge_buffer *b = &work->buffers[at];
            if (a->offset < b->offset + b->bytes && b->offset < a->offset + a->bytes)
                return midge_fail(error, MIDGE_ERROR_MODEL,
                                  "the offline memory plan overlaps two tensors that are live at "
                                  "node %u: %u bytes at offset %u, and %u at %u",
                                  (unsigned)MIDGE_MAX(a->first, b->first), (unsigned)b->bytes,
                                  (unsigned)b->offset, (unsigned)a->bytes, (unsigned)a->offset);
        }
        a->next = END;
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
    const size_t mark = memory->used[MIDGE_TEMPORARY];
    uint32_t *orders = midge_allocate(memory, MIDGE_TEMPORARY, count, 2 * sizeof *orders);
    if (!orders)
        return MIDGE_ERROR_MEMORY;
    const uint32_t alignment = (uint32_t)midge_memory_alignment(memory);
    // The timeline takes over the memory of the deaths.
    _Static_assert(sizeof(timeline_entry) == sizeof *orders, "the timeline must fit");
    const layout births = {buffers, (void *)(orders + count), orders, count, alignment};
    const layout deaths = {buffers, NULL, orders + count, count, alignment};
    sort(&births, by_time);
    sort(&deaths, by_death);

    uint64_t bytes;
    if (is_tight) {
        const uint64_t bound = most_live_bytes(&births, &deaths);
        make_timeline(&births);
        MIDGE_TRY(check_fixed(&births, error));
        bytes = place_in_best_order(&births, bound);
    } else {
        MIDGE_TRY(check_no_scratch(buffers, count, error));
        bytes = place_by_reuse(&births, &deaths);
    }
    midge_memory_rewind(memory, MIDGE_TEMPORARY, mark);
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
