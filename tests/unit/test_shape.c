// Shapes, and the limits that keep their arithmetic inside 32 bits.

#include "unit.h"

#include "base/shape.h"

static void assert_refused(midge_shape shape, midge_type type, midge_status status,
                           const char *reason) {
    midge_error error;
    assert_int_equal(midge_shape_check(&shape, type, &error), status);
    assert_contains(error.message, reason);
}

static void the_limits_are_exact(void **state) {
    (void)state;
    assert_false(midge_shape_check(&(midge_shape){1, {INT32_MAX - 1}}, MIDGE_INT8, NULL));
    assert_false(midge_shape_check(&(midge_shape){1, {INT32_MAX / 4}}, MIDGE_FLOAT32, NULL));
    assert_false(midge_shape_check(&(midge_shape){MIDGE_MAX_RANK, {0}}, MIDGE_STRING, NULL));

    const midge_status past_limit = MIDGE_ERROR_UNSUPPORTED;
    assert_refused((midge_shape){1, {INT32_MAX}}, MIDGE_INT4, past_limit, "2 GiB");
    assert_refused((midge_shape){1, {INT32_MAX / 4 + 1}}, MIDGE_FLOAT32, past_limit, "2 GiB");
    assert_refused((midge_shape){4, {65536, 65536, 65536, 65536}}, MIDGE_INT8, past_limit, "2 GiB");
    assert_refused((midge_shape){3, {0, 65536, 65536}}, MIDGE_INT8, past_limit, "2 GiB");
    assert_refused((midge_shape){9, {0}}, MIDGE_INT8, past_limit, "rank 9");
    assert_refused((midge_shape){-1, {0}}, MIDGE_INT8, past_limit, "rank -1");
    assert_refused((midge_shape){2, {3, -1}}, MIDGE_INT8, MIDGE_ERROR_MODEL, "[3, -1]");
}

static void sizes_and_strides(void **state) {
    (void)state;
    const midge_shape shape = {3, {3, 5, 7}}, scalar = {0, {9}};
    assert_int_equal(midge_shape_count(&scalar), 1);
    assert_int_equal(midge_shape_product(&shape, 1, 3), 35);
    assert_int_equal(midge_shape_bytes(&shape, MIDGE_COMPLEX128), 105 * 16);
    assert_int_equal(midge_shape_bytes(&shape, MIDGE_INT4), 53);
    assert_int_equal(midge_shape_bytes(&shape, MIDGE_INT2), 27);
    int32_t strides[3];
    midge_shape_strides(&shape, 2, strides);
    assert_memory_equal(strides, ((int32_t[]){70, 14, 2}), sizeof strides);
}

static void equality_ignores_what_is_past_the_rank(void **state) {
    (void)state;
    assert_true(midge_shape_equal(&(midge_shape){1, {2, 3}}, &(midge_shape){1, {2, 4}}));
    assert_false(midge_shape_equal(&(midge_shape){2, {2, 3}}, &(midge_shape){2, {2, 4}}));
    assert_false(midge_shape_equal(&(midge_shape){1, {2, 1}}, &(midge_shape){2, {2, 1}}));
}

static void broadcasting_is_numpys(void **state) {
    (void)state;
    static const struct {
        midge_shape a, b;
        const char *result;
    } cases[] = {
        {{0, {0}}, {0, {0}}, "[]"},
        {{0, {0}}, {2, {2, 3}}, "[2, 3]"},
        {{3, {4, 1, 3}}, {2, {5, 1}}, "[4, 5, 3]"},
        {{2, {1, 0}}, {2, {0, 1}}, "[0, 0]"},
        {{1, {0}}, {1, {2}}, "refused"},
        {{2, {2, 3}}, {1, {2}}, "refused"},
    };
    for (size_t i = 0; i < 2 * MIDGE_COUNT(cases); i++) {
        const midge_shape *a = &cases[i / 2].a, *b = &cases[i / 2].b;
        midge_shape result;
        const bool fits = midge_shape_broadcast(i % 2 ? a : b, i % 2 ? b : a, &result);
        const midge_shape_string string = midge_shape_text(&result);
        assert_string_equal(fits ? string.text : "refused", cases[i / 2].result);
    }
}

static void the_longest_text_fits(void **state) {
    (void)state;
    midge_shape shape = {.rank = MIDGE_MAX_RANK};
    for (int axis = 0; axis < MIDGE_MAX_RANK; axis++)
        shape.dims[axis] = INT32_MIN;
    const midge_shape_string string = midge_shape_text(&shape);
    assert_int_equal(strlen(string.text), MIDGE_MAX_RANK * strlen("-2147483648, "));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_limits_are_exact),
        cmocka_unit_test(sizes_and_strides),
        cmocka_unit_test(equality_ignores_what_is_past_the_rank),
        cmocka_unit_test(broadcasting_is_numpys),
        cmocka_unit_test(the_longest_text_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
