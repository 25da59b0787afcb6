// The heap and files, which every operating system has to give alike.

#include "unit.h"

#include <stdio.h>

#include "os/os.h"

// Characters of two, three and four bytes. The last takes two units of UTF-16.
#define NAME "\u00df\u868b\U0001f99f.bin"

#ifdef _WIN32
#define DEVICE "NUL"
#define NO_SUCH_FILE "(error 2)"
#define create_file() _wfopen(L"" NAME, L"wb")
#define remove_file() _wremove(L"" NAME)
#else
#define DEVICE "/dev/null"
#define NO_SUCH_FILE "No such file"
#define create_file() fopen(NAME, "wb")
#define remove_file() remove(NAME)
#endif

static midge_mapping mapping_of(const void *bytes, size_t size) {
    FILE *file = create_file();
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    midge_mapping mapping;
    assert_int_equal(midge_os_map(NAME, &mapping, NULL), MIDGE_OK);
    assert_int_equal(mapping.size, size);
    return mapping;
}

static int clean_up(void **state) {
    (void)state;
    return remove_file();
}

static void assert_unreadable(const char *path, const char *reason) {
    midge_mapping mapping;
    midge_error error;
    assert_int_equal(midge_os_map(path, &mapping, NULL), MIDGE_ERROR_SYSTEM);
    assert_int_equal(midge_os_map(path, &mapping, &error), MIDGE_ERROR_SYSTEM);
    assert_contains(error.message, reason);
}

static void blocks_are_aligned(void **state) {
    (void)state;
    for (size_t size = 0; size < 8 << 20; size = 3 * size + 1) {
        void *block = midge_os_allocate(size);
        assert_non_null(block);
        assert_int_equal((uintptr_t)block % MIDGE_HEAP_ALIGNMENT, 0);
        memset(block, 1, size);
        midge_os_release(block);
    }
    midge_os_release(NULL);
}

static void a_file_keeps_its_bytes_when_evicted(void **state) {
    (void)state;
    static uint8_t bytes[100001];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)random_bits(&seed);
    const midge_mapping mapping = mapping_of(bytes, sizeof bytes);
    assert_memory_equal(mapping.bytes, bytes, sizeof bytes);
    midge_os_evict(mapping);
    assert_memory_equal(mapping.bytes, bytes, sizeof bytes);
    midge_os_unmap(mapping);
}

static void an_empty_file_has_no_bytes(void **state) {
    (void)state;
    const midge_mapping mapping = mapping_of("", 0);
    assert_null(mapping.bytes);
    midge_os_evict(mapping);
    midge_os_unmap(mapping);
}

static void failures_name_the_path_and_the_cause(void **state) {
    (void)state;
    assert_unreadable("no " NAME, "cannot read no " NAME ": ");
    assert_unreadable("no " NAME, NO_SUCH_FILE);
    assert_unreadable(".", "Is a directory");
    assert_unreadable(DEVICE, "Not a regular file");
#ifdef _WIN32
    assert_unreadable("caf\xe9", "The path is not UTF-8");
#endif
}

static void a_long_path_leaves_room_for_the_cause(void **state) {
    (void)state;
    char path[2000] = {0};
    memset(path, 'a', sizeof path - 1);
    assert_unreadable(path, "a: ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_aligned),
        cmocka_unit_test_teardown(a_file_keeps_its_bytes_when_evicted, clean_up),
        cmocka_unit_test_teardown(an_empty_file_has_no_bytes, clean_up),
        cmocka_unit_test(failures_name_the_path_and_the_cause),
        cmocka_unit_test(a_long_path_leaves_room_for_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
