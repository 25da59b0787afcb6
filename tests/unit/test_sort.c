// Sorting and the queue, against ranks found by counting.

#include "unit.h"

#include "base/sort.h"

enum { MOST = 70 };

static int32_t keys[MOST];

static int by_key(const void *argument, uint32_t a, uint32_t b) {
    const int32_t *key = argument;
    return MIDGE_COMPARE(key[a], key[b]);
}

// Draws keys with many ties, and gives the order that they should take.
static void draw(uint64_t *seed, uint32_t count, uint32_t *expected) {
    for (uint32_t i = 0; i < count; i++)
        keys[i] = random_between(seed, 0, (int32_t)count / 2);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t rank = 0;
        for (uint32_t other = 0; other < count; other++)
            rank += keys[other] < keys[i] || (keys[other] == keys[i] && other < i);
        expected[rank] = i;
    }
}

static void ties_go_to_the_lower_number(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (uint32_t count = 0; count <= MOST; count++) {
        uint32_t expected[MOST], items[MOST];
        draw(&seed, count, expected);
        midge_argsort(items, count, by_key, keys);
        assert_memory_equal(items, expected, count * sizeof items[0]);

        for (uint32_t wanted = 0; wanted <= count; wanted++) {
            uint32_t *first = exact_block(wanted * sizeof *first);
            midge_rank_first(first, wanted, count, by_key, keys);
            assert_memory_equal(first, expected, wanted * sizeof *first);
            free(first);
        }
    }
}

static void a_queue_pops_in_order_from_either_end(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (uint32_t count = 1; count <= MOST; count++) {
        uint32_t expected[MOST], items[MOST];
        draw(&seed, count, expected);
        for (uint32_t i = 0; i < count; i++)
            items[i] = i;
        midge_queue queue = {items, count, by_key, keys, .is_reversed = count % 2};
        midge_queue_start(&queue);
        for (uint32_t i = 0; i < count; i++) {
            midge_queue_pop(&queue);
            assert_int_equal(items[queue.count], expected[queue.is_reversed ? count - 1 - i : i]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ties_go_to_the_lower_number),
        cmocka_unit_test(a_queue_pops_in_order_from_either_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
