// The memory planner, on random lifetimes and on the shapes that models have.

#include "unit.h"

#include "os/os.h"
#include "plan/layout.h"

enum { UNIT = MIDGE_HEAP_ALIGNMENT };

static midge_error error;

static midge_status lay_out(midge_buffer *buffers, uint32_t count, uint32_t *total) {
    midge_memory memory = midge_memory_on_heap(&midge_os_heap);
    const midge_status status = midge_lay_out(buffers, count, &memory, total, &error);
    midge_memory_rewind(&memory, MIDGE_TEMPORARY, 0);
    return status;
}

static bool collide(const midge_buffer *a, const midge_buffer *b) {
    return MIDGE_MAX(a->first, b->first) <= MIDGE_MIN(a->last, b->last) &&
           MIDGE_MAX(a->offset, b->offset) < MIDGE_MIN(a->offset + a->bytes, b->offset + b->bytes);
}

// Returns the bytes that the layout spans.
static uint32_t check_layout(midge_buffer *buffers, uint32_t count) {
    midge_buffer *before = exact_copy(buffers, count * sizeof *buffers);
    uint32_t total;
    assert_int_equal(lay_out(buffers, count, &total), MIDGE_OK);
    for (uint32_t i = 0; i < count; i++) {
        assert_memory_equal(&buffers[i], &before[i], offsetof(midge_buffer, offset));
        assert_true(buffers[i].offset % UNIT == 0 && buffers[i].offset + buffers[i].bytes <= total);
        for (uint32_t other = 0; other < i; other++) {
            if (collide(&buffers[i], &buffers[other]))
                fail_msg("buffers %u and %u of %u overlap", other, i, count);
        }
    }
    free(before);
    return total;
}

static uint32_t most_live_bytes(const midge_buffer *buffers, uint32_t count) {
    uint32_t most = 0;
    for (const midge_buffer *born = buffers; born < buffers + count; born++) {
        uint32_t live = 0;
        for (const midge_buffer *other = buffers; other < buffers + count; other++)
            live += other->first <= born->first && born->first <= other->last ? other->bytes : 0;
        most = MIDGE_MAX(most, live);
    }
    return most;
}

// Most live briefly, a few live for ever, and some are empty.
static midge_buffer *draw_buffers(uint64_t *seed, uint32_t count) {
    midge_buffer *buffers = exact_block(count * sizeof *buffers);
    for (uint32_t i = 0; i < count; i++) {
        buffers[i] = (midge_buffer){.bytes = UNIT * (random_bits(seed) % 40)};
        buffers[i].first = random_bits(seed) % count;
        buffers[i].last = buffers[i].first + random_bits(seed) % 8;
        if (random_bits(seed) % 50 == 0)
            buffers[i].last = MIDGE_FOREVER;
    }
    return buffers;
}

static void small_graphs_pack_within_3_percent_of_the_bound(void **state) {
    (void)state;
    uint64_t seed = 1, totals = 0, bounds = 0;
    for (uint32_t trial = 0; trial < 2000; trial++) {
        const uint32_t count = trial % 50;
        midge_buffer *buffers = draw_buffers(&seed, count);
        totals += check_layout(buffers, count);
        bounds += most_live_bytes(buffers, count);
        free(buffers);
    }
    assert_in_range(totals, bounds, bounds + bounds * 3 / 100);
}

// They take another method, which rounds sizes up to powers of two.
static void large_graphs_reuse_memory(void **state) {
    (void)state;
    enum { COUNT = 5000 };
    uint64_t seed = 2;
    midge_buffer *buffers = draw_buffers(&seed, COUNT);
    assert_true(check_layout(buffers, COUNT) <= 2 * most_live_bytes(buffers, COUNT));
    free(buffers);
}

static void a_chain_needs_only_its_largest_pair(void **state) {
    (void)state;
    static const uint32_t sizes[] = {27, 18, 18, 36, 9, 18, 18, 18, 4, 9, 9, 9, 2, 4, 1};
    midge_buffer chain[MIDGE_COUNT(sizes)];
    for (uint32_t i = 0; i < MIDGE_COUNT(sizes); i++)
        chain[i] = (midge_buffer){.bytes = UNIT * sizes[i], .first = i, .last = i + 1};
    assert_int_equal(check_layout(chain, MIDGE_COUNT(chain)), UNIT * (18 + 36));
}

static void only_what_is_live_together_counts_towards_4_gib(void **state) {
    (void)state;
    static midge_buffer buffers[5000];
    static const uint32_t counts[] = {2, MIDGE_COUNT(buffers)};
    for (size_t c = 0; c < MIDGE_COUNT(counts); c++) {
        uint32_t total;
        for (uint32_t i = 0; i < counts[c]; i++)
            buffers[i] = (midge_buffer){.bytes = 1u << 31, .first = i, .last = i};
        assert_int_equal(lay_out(buffers, counts[c], &total), MIDGE_OK);
        assert_int_equal(total, 1u << 31);

        buffers[0].last = 1;
        assert_int_equal(lay_out(buffers, counts[c], &total), MIDGE_ERROR_UNSUPPORTED);
        assert_contains(error.message, "4 GiB");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_graphs_pack_within_3_percent_of_the_bound),
        cmocka_unit_test(large_graphs_reuse_memory),
        cmocka_unit_test(a_chain_needs_only_its_largest_pair),
        cmocka_unit_test(only_what_is_live_together_counts_towards_4_gib),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
