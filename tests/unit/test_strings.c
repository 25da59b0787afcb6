// The layout of string tensors, whole and damaged.

#include "unit.h"

#include "base/shape.h"
#include "base/strings.h"

static const midge_string strings[] = {{"ab", 2}, {NULL, 0}, {"c\0d", 3}};
static const uint8_t layout[] = {3, 0, 0, 0,  20, 0, 0, 0,   22,  0,   0, 0,  22,
                                 0, 0, 0, 25, 0,  0, 0, 'a', 'b', 'c', 0, 'd'};

static midge_string from_array(const void *array, size_t index) {
    return ((const midge_string *)array)[index];
}

static midge_string string_at(void *data, size_t bytes, size_t index) {
    return midge_string_at(&(midge_tensor){.type = MIDGE_STRING, .data = data, .bytes = bytes},
                           index);
}

static void strings_are_written_and_read_at_any_address(void **state) {
    (void)state;
    assert_int_equal(midge_strings_measure(3, from_array, strings), sizeof layout);
    uint8_t *block = exact_block(1 + sizeof layout), *data = block + 1;
    midge_strings_write(3, from_array, strings, data);
    assert_memory_equal(data, layout, sizeof layout);
    assert_int_equal(midge_strings_size(data), sizeof layout);
    for (size_t i = 0; i < 3; i++) {
        const midge_string string = string_at(data, sizeof layout, i);
        assert_non_null(string.bytes);
        assert_int_equal(string.size, strings[i].size);
        assert_memory_equal(string.bytes, strings[i].bytes, string.size);
    }
    assert_null(string_at(data, sizeof layout, 3).bytes);
    assert_null(string_at(data, sizeof layout, SIZE_MAX).bytes);
    free(block);
}

static void immense_strings_measure_past_the_limit(void **state) {
    (void)state;
    const midge_string immense[] = {{NULL, SIZE_MAX}, {NULL, SIZE_MAX}};
    assert_true(midge_strings_measure(2, from_array, immense) > MIDGE_MAX_TENSOR_BYTES);
}

static void only_the_whole_tensor_is_valid(void **state) {
    (void)state;
    for (size_t size = 0; size <= sizeof layout; size++) {
        void *data = exact_copy(layout, size);
        assert_int_equal(midge_strings_are_valid(data, size, 3), size == sizeof layout);
        assert_int_equal(string_at(data, size, 2).bytes != NULL, size == sizeof layout);
        assert_false(midge_strings_are_valid(data, size, 2));
        free(data);
    }
}

static void damage_never_leads_outside(void **state) {
    (void)state;
    for (size_t damage = 0; damage < 256 * sizeof layout; damage++) {
        char *data = exact_copy(layout, sizeof layout);
        data[damage / 256] = (char)damage;
        const bool is_valid = midge_strings_are_valid(data, sizeof layout, 3);
        for (size_t i = 0; i < 8; i++) {
            const midge_string string = string_at(data, sizeof layout, i);
            if (string.bytes)
                assert_true((size_t)(string.bytes - data) + string.size <= sizeof layout);
            else
                assert_true(!is_valid || i >= 3);
        }
        free(data);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_are_written_and_read_at_any_address),
        cmocka_unit_test(immense_strings_measure_past_the_limit),
        cmocka_unit_test(only_the_whole_tensor_is_valid),
        cmocka_unit_test(damage_never_leads_outside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
