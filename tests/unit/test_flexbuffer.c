// Reading a FlexBuffer that the format's own Python package wrote, whole and damaged.

#include "unit.h"

#include "base/common.h"
#include "midge/flexbuffer.h"

// {"blob": b"\0\1", "far": -70000, "flag": True, "half": -2.5, "huge": 2**64 - 1,
//  "list": [-3, "hi", 1e300, None], "pair": [7, -8], "typed": [1, 300, -2]}
// "far", "huge" and 1e300 are indirect, and "pair" has a fixed length.
static const uint8_t sample[] = {
    98,  108, 111, 98,  0,   2,   0,   1,   102, 97,  114, 0,   144, 238, 254, 255, 102, 108,
    97,  103, 0,   104, 97,  108, 102, 0,   104, 117, 103, 101, 0,   0,   255, 255, 255, 255,
    255, 255, 255, 255, 108, 105, 115, 116, 0,   2,   104, 105, 0,   0,   0,   0,   0,   0,
    0,   0,   156, 117, 0,   136, 60,  228, 55,  126, 4,   253, 20,  11,  0,   4,   20,  35,
    0,   112, 97,  105, 114, 0,   7,   248, 116, 121, 112, 101, 100, 0,   3,   0,   1,   0,
    44,  1,   254, 255, 8,   95,  88,  81,  77,  73,  60,  28,  22,  0,   9,   0,   0,   0,
    1,   0,   0,   0,   8,   0,   0,   0,   110, 0,   0,   0,   108, 0,   0,   0,   1,   0,
    0,   0,   0,   0,   32,  192, 100, 0,   0,   0,   71,  0,   0,   0,   62,  0,   0,   0,
    56,  0,   0,   0,   100, 26,  106, 14,  31,  40,  64,  45,  40,  38,  1};

static midge_flex root(void) {
    return midge_flex_root((midge_string){(const char *)sample, sizeof sample});
}

static midge_flex member(const char *key) {
    return midge_flex_find(root(), key);
}

static void assert_number(midge_flex value, int64_t expected_integer, double expected_real) {
    int64_t integer = 0;
    double real = 0;
    assert_true(midge_flex_integer(value, &integer) && midge_flex_real(value, &real));
    assert_int_equal(integer, expected_integer);
    assert_true(real == expected_real);
}

static void assert_bytes(midge_flex value, const char *expected, size_t size) {
    const midge_string bytes = midge_flex_bytes(value);
    assert_int_equal(bytes.size, size);
    assert_memory_equal(bytes.bytes, expected, size);
}

static void numbers_convert_and_saturate(void **state) {
    (void)state;
    assert_number(member("far"), -70000, -70000);
    assert_number(member("flag"), 1, 1);
    assert_number(member("half"), -2, -2.5);
    assert_number(member("huge"), INT64_MAX, 0x1p63);
    assert_number(midge_flex_at(member("list"), 2), INT64_MAX, 1e300);
}

static void containers_of_each_kind(void **state) {
    (void)state;
    assert_int_equal(midge_flex_count(root()), 8);
    assert_bytes(midge_flex_at(root(), 0), "\0\1", 2);
    assert_int_equal(midge_flex_count(member("list")), 4);
    assert_number(midge_flex_at(member("list"), 0), -3, -3);
    assert_bytes(midge_flex_at(member("list"), 1), "hi", 2);
    assert_int_equal(midge_flex_count(member("pair")), 2);
    assert_number(midge_flex_at(member("pair"), 1), -8, -8);
    assert_int_equal(midge_flex_count(member("typed")), 3);
    assert_number(midge_flex_at(member("typed"), 1), 300, 300);
    assert_number(midge_flex_at(member("typed"), 2), -2, -2);
}

static void what_is_missing_or_of_another_type_is_absent(void **state) {
    (void)state;
    const midge_flex absent[] = {
        member(""),
        member("fa"),
        member("flags"),
        midge_flex_at(root(), 8),
        midge_flex_at(member("list"), 3),
        midge_flex_at(member("blob"), 0),
        midge_flex_find(member("list"), "hi"),
        midge_flex_root((midge_string){NULL, 0}),
    };
    int64_t integer;
    for (size_t i = 0; i < MIDGE_COUNT(absent); i++) {
        assert_int_equal(absent[i].type, 0);
        assert_int_equal(midge_flex_count(absent[i]), 0);
        assert_false(midge_flex_integer(absent[i], &integer));
        assert_null(midge_flex_bytes(absent[i]).bytes);
    }
    assert_false(midge_flex_integer(member("blob"), &integer));
    assert_null(midge_flex_bytes(member("far")).bytes);
}

// NOLINTNEXTLINE(misc-no-recursion): damage can make a cycle, hence the limit on depth.
static void assert_stays_inside(midge_flex value, midge_string buffer, int depth) {
    int64_t integer;
    double real;
    assert_int_equal(midge_flex_integer(value, &integer), midge_flex_real(value, &real));
    const midge_string bytes = midge_flex_bytes(value);
    if (bytes.bytes)
        assert_true(bytes.bytes >= buffer.bytes &&
                    bytes.bytes + bytes.size <= buffer.bytes + buffer.size);
    assert_true(midge_flex_count(value) <= buffer.size);
    if (depth == 0)
        return;
    assert_stays_inside(midge_flex_find(value, "typed"), buffer, depth - 1);
    for (uint32_t i = 0; i < midge_flex_count(value); i++)
        assert_stays_inside(midge_flex_at(value, i), buffer, depth - 1);
}

static void check_and_free(uint8_t *bytes, size_t size) {
    const midge_string buffer = {(const char *)bytes, size};
    assert_stays_inside(midge_flex_root(buffer), buffer, 2);
    free(bytes);
}

static void damage_never_leads_outside(void **state) {
    (void)state;
    for (size_t size = 0; size < sizeof sample; size++) {
        check_and_free(exact_copy(sample, size), size);
        check_and_free(exact_copy(sample + sizeof sample - size, size), size);
    }
    for (size_t damage = 0; damage < 256 * sizeof sample; damage++) {
        uint8_t *bytes = exact_copy(sample, sizeof sample);
        bytes[damage / 256] = (uint8_t)damage;
        check_and_free(bytes, sizeof sample);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_convert_and_saturate),
        cmocka_unit_test(containers_of_each_kind),
        cmocka_unit_test(what_is_missing_or_of_another_type_is_absent),
        cmocka_unit_test(damage_never_leads_outside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
