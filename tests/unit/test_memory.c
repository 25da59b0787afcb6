// The two stacks, in a buffer and on a heap that counts its blocks.

#include "unit.h"

#include "base/memory.h"
#include "os/os.h"

static size_t live_blocks, live_bytes, most_blocks;

static void *allocate(const midge_heap *self, size_t size) {
    (void)self;
    if (live_blocks == most_blocks)
        return NULL;
    live_blocks++;
    live_bytes += size;
    return midge_os_allocate(size);
}

static void release(const midge_heap *self, void *block, size_t size) {
    (void)self;
    live_blocks--;
    live_bytes -= size;
    assert_int_equal(live_bytes == 0, live_blocks == 0);
    midge_os_release(block);
}

static midge_memory heap_of(size_t blocks) {
    static const midge_heap heap = {allocate, release};
    live_blocks = live_bytes = 0;
    most_blocks = blocks;
    return midge_memory_on_heap(&heap);
}

static void the_stacks_meet_in_a_buffer(void **state) {
    (void)state;
    _Alignas(MIDGE_BUFFER_ALIGNMENT) uint8_t buffer[71];
    midge_memory memory = midge_memory_in_buffer(buffer, sizeof buffer);
    assert_ptr_equal(midge_allocate(&memory, MIDGE_LASTING, 3, 1), buffer);
    assert_ptr_equal(midge_allocate(&memory, MIDGE_TEMPORARY, 5, 4), buffer + 40);
    assert_ptr_equal(midge_allocate(&memory, MIDGE_LASTING, 4, 8), buffer + 8);
    assert_int_equal(memory.peak, 64);

    assert_null(midge_allocate(&memory, MIDGE_TEMPORARY, 1, 1));
    assert_int_equal(memory.peak, 72);
    assert_non_null(midge_allocate(&memory, MIDGE_LASTING, 0, 1));

    midge_memory_rewind(&memory, MIDGE_TEMPORARY, 0);
    assert_ptr_equal(midge_allocate(&memory, MIDGE_LASTING, 24, 1), buffer + 40);
    assert_int_equal(memory.peak, 72);
}

static void sizes_that_overflow_are_refused(void **state) {
    (void)state;
    uint64_t buffer[4];
    midge_memory memories[] = {midge_memory_in_buffer(buffer, sizeof buffer), heap_of(1)};
    for (size_t i = 0; i < MIDGE_COUNT(memories); i++) {
        assert_null(midge_allocate(&memories[i], MIDGE_LASTING, SIZE_MAX / 2 + 2, 2));
        assert_null(midge_allocate(&memories[i], MIDGE_LASTING, SIZE_MAX - 3, 1));
        assert_null(midge_allocate(&memories[i], MIDGE_LASTING, SIZE_MAX - 32, 1));
        assert_int_equal(memories[i].peak, SIZE_MAX);
    }
    assert_int_equal(live_blocks, 0);
}

static void rewinding_frees_only_the_newer_blocks_of_one_stack(void **state) {
    (void)state;
    midge_memory memory = heap_of(4);
    const void *kept = midge_allocate(&memory, MIDGE_TEMPORARY, 0, 1);
    assert_true(kept && (uintptr_t)kept % MIDGE_HEAP_ALIGNMENT == 0);
    const size_t mark = memory.used[MIDGE_TEMPORARY];
    assert_non_null(midge_allocate(&memory, MIDGE_TEMPORARY, 0, 1));
    assert_non_null(midge_allocate(&memory, MIDGE_LASTING, 10, 1));
    assert_non_null(midge_allocate(&memory, MIDGE_TEMPORARY, 100, 1));
    assert_null(midge_allocate(&memory, MIDGE_TEMPORARY, 1, 1));

    midge_memory_rewind(&memory, MIDGE_TEMPORARY, mark);
    assert_int_equal(live_blocks, 2);
    midge_memory_rewind(&memory, MIDGE_TEMPORARY, 0);
    assert_int_equal(live_blocks, 1);
    midge_memory_rewind(&memory, MIDGE_LASTING, 0);
    assert_int_equal(live_blocks, 0);
}

static void a_list_doubles_and_survives_a_refusal(void **state) {
    (void)state;
    midge_memory memory = heap_of(10);
    midge_list list = {0};
    for (uint32_t *item; (item = midge_list_grow(&list, &memory, MIDGE_LASTING, sizeof *item));)
        *item = 7 * list.count;
    assert_int_equal(list.count, 1023);
    for (uint32_t i = 0; i < list.count; i++)
        assert_int_equal(((uint32_t *)list.items)[i], 7 * (i + 1));
    midge_memory_rewind(&memory, MIDGE_LASTING, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stacks_meet_in_a_buffer),
        cmocka_unit_test(sizes_that_overflow_are_refused),
        cmocka_unit_test(rewinding_frees_only_the_newer_blocks_of_one_stack),
        cmocka_unit_test(a_list_doubles_and_survives_a_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
