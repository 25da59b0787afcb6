// The formatter of messages, against the C library's.

#include "unit.h"

#include <limits.h>
#include <stdio.h>

#include "base/error.h"

static midge_error error;

#define assert_formats_like_printf(...)                                                            \
    do {                                                                                           \
        char expected[sizeof error.message];                                                       \
        snprintf(expected, sizeof expected, __VA_ARGS__);                                          \
        (void)midge_fail(&error, MIDGE_ERROR_MODEL, __VA_ARGS__);                                  \
        assert_string_equal(error.message, expected);                                              \
    } while (0)

static void every_conversion_matches_printf(void **state) {
    (void)state;
    assert_formats_like_printf("%d %d %d %u", 0, INT_MIN, INT_MAX, UINT_MAX);
    assert_formats_like_printf("%ld %lu %zu", LONG_MIN, ULONG_MAX, SIZE_MAX);
    assert_formats_like_printf("%lld %lld %llu", LLONG_MIN, LLONG_MAX, ULLONG_MAX);
    assert_formats_like_printf("<%s> <%.*s> <%.*s> <%s>", "whole", 3, "cut short", 9, "fits", "");
    for (long long power = 1; power <= LLONG_MAX / 10; power *= 10)
        assert_formats_like_printf("%lld %lld %lld", power - 1, power, -power);
}

static void a_failure_forgets_the_last_one(void **state) {
    (void)state;
    memset(&error, 1, sizeof error);
    assert_int_equal(midge_fail(&error, MIDGE_ERROR_SYSTEM, "new"), MIDGE_ERROR_SYSTEM);
    assert_int_equal(error.status, MIDGE_ERROR_SYSTEM);
    assert_int_equal(error.node, -1);
    assert_int_equal(error.bytes_needed, 0);
    assert_false(error.bytes_are_exact);
    assert_string_equal(error.message, "new");
    assert_int_equal(midge_fail(NULL, MIDGE_ERROR_MODEL, "unheard"), MIDGE_ERROR_MODEL);
}

static void text_goes_on_either_end(void **state) {
    (void)state;
    (void)midge_fail(&error, MIDGE_ERROR_MODEL, "middle");
    midge_error_prepend(&error, "node %d: ", 12);
    midge_error_append(&error, ", %s", "end");
    assert_string_equal(error.message, "node 12: middle, end");
}

static void control_characters_in_names_are_replaced(void **state) {
    (void)state;
    (void)midge_fail(&error, MIDGE_ERROR_MODEL, "%s", "a\n\033[1m\177\302\233b \302\265 \303\251");
    assert_string_equal(error.message, "a??[1m??b \302\265 \303\251");
}

static void only_a_message_that_overflows_ends_in_dots(void **state) {
    (void)state;
    enum { ROOM = sizeof error.message - 1 };
    char text[ROOM + 1] = "";
    memset(text, 'x', ROOM);
    (void)midge_fail(&error, MIDGE_ERROR_MODEL, "%s", text);
    assert_string_equal(error.message, text);

    midge_error_prepend(&error, "front");
    assert_memory_equal(error.message, "frontx", 6);
    assert_string_equal(error.message + ROOM - 4, "x...");

    (void)midge_fail(&error, MIDGE_ERROR_MODEL, "%s%s", text, text);
    assert_string_equal(error.message + ROOM - 4, "x...");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_conversion_matches_printf),
        cmocka_unit_test(a_failure_forgets_the_last_one),
        cmocka_unit_test(text_goes_on_either_end),
        cmocka_unit_test(control_characters_in_names_are_replaced),
        cmocka_unit_test(only_a_message_that_overflows_ends_in_dots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
