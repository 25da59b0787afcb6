// Elements read and written through their type's number.

#include "unit.h"

#include "base/type.h"
#include "numeric/real.h"

enum { COUNT = 11 };

static void a_types_name_says_its_bits(void **state) {
    (void)state;
    for (midge_type type = 0; (int)type < MIDGE_TYPE_COUNT; type++) {
        const char *name = midge_type_name(type);
        const char *digits = strpbrk(name, "123456789");
        if (digits)
            assert_int_equal(midge_type_bits(type), strtol(digits, NULL, 10));
        if (midge_type_in(type, MIDGE_SET_PLAIN))
            assert_true(midge_type_size(type) > 0);
    }
    assert_string_equal(midge_type_name((midge_type)MIDGE_TYPE_COUNT), "unknown");
    assert_string_equal(midge_type_name((midge_type)-1), "unknown");
}

static void integers_wrap_and_come_back_at_any_address(void **state) {
    (void)state;
    static const struct {
        midge_type type;
        int64_t min, max;
    } cases[] = {
        {MIDGE_INT2, -2, 1},           {MIDGE_INT4, -8, 7},
        {MIDGE_UINT4, 0, 15},          {MIDGE_INT8, -128, 127},
        {MIDGE_UINT8, 0, 255},         {MIDGE_INT16, INT16_MIN, INT16_MAX},
        {MIDGE_UINT16, 0, UINT16_MAX}, {MIDGE_INT32, INT32_MIN, INT32_MAX},
        {MIDGE_UINT32, 0, UINT32_MAX},
    };
    for (size_t c = 0; c < MIDGE_COUNT(cases); c++) {
        const midge_type type = cases[c].type;
        const int64_t min = cases[c].min, max = cases[c].max;
        const int64_t stored[] = {min, max, max + 1, min - 1, 1};
        const int64_t loaded[] = {min, max, min, max, 1};
        const size_t size = 1 + midge_divide_up((size_t)COUNT * midge_type_bits(type), 8);
        uint8_t *block = memset(exact_block(size), 0xFF, size);
        for (size_t i = 0; i < COUNT; i++)
            midge_store_integer(type, block + 1, i, stored[i % MIDGE_COUNT(stored)]);
        for (size_t i = 0; i < COUNT; i++)
            assert_int_equal(midge_load_integer(type, block + 1, i),
                             loaded[i % MIDGE_COUNT(loaded)]);
        free(block);
    }
}

static void packed_elements_start_at_the_low_bits(void **state) {
    (void)state;
    const uint8_t byte = 0x9C;
    assert_int_equal(midge_load_integer(MIDGE_INT4, &byte, 0), -4);
    assert_int_equal(midge_load_integer(MIDGE_UINT4, &byte, 1), 9);
    assert_int_equal(midge_load_integer(MIDGE_INT2, &byte, 1), -1);
    assert_int_equal(midge_load_integer(MIDGE_INT2, &byte, 2), 1);
}

static void any_bit_makes_a_bool_true(void **state) {
    (void)state;
    uint8_t byte = 0x40;
    assert_int_equal(midge_load_integer(MIDGE_BOOL, &byte, 0), 1);
    midge_store_integer(MIDGE_BOOL, &byte, 0, 256);
    assert_int_equal(byte, 1);
}

static void reals_round_to_their_type(void **state) {
    (void)state;
    static const struct {
        midge_type type;
        double third;
    } cases[] = {{MIDGE_BFLOAT16, 0x1.56p-2},
                 {MIDGE_FLOAT16, 0x1.554p-2},
                 {MIDGE_FLOAT32, 0x1.555556p-2},
                 {MIDGE_FLOAT64, 1.0 / 3}};
    for (size_t c = 0; c < MIDGE_COUNT(cases); c++) {
        uint8_t *block = exact_block(1 + 2 * (size_t)midge_type_size(cases[c].type));
        midge_store_real(cases[c].type, block + 1, 1, 1.0 / 3);
        midge_store_real(cases[c].type, block + 1, 0, -2);
        assert_true(midge_load_real(cases[c].type, block + 1, 1) == cases[c].third);
        assert_true(midge_load_real(cases[c].type, block + 1, 0) == -2);
        free(block);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_types_name_says_its_bits),
        cmocka_unit_test(integers_wrap_and_come_back_at_any_address),
        cmocka_unit_test(packed_elements_start_at_the_low_bits),
        cmocka_unit_test(any_bit_makes_a_bool_true),
        cmocka_unit_test(reals_round_to_their_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
