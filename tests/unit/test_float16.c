// Every float16 and bfloat16, and every rounding boundary between two of them.

#include "unit.h"

#include <math.h>

#include "numeric/float16.h"

enum { SIGN = 0x8000 };

typedef struct {
    float (*widen)(uint16_t);
    uint16_t (*narrow)(float);
    int fraction_bits;
    int bias;
} format;

static format float16 = {midge_float16_to_float, midge_float_to_float16, 10, 15};
static format bfloat16 = {midge_bfloat16_to_float, midge_float_to_bfloat16, 7, 127};

static uint16_t infinity_of(const format *f) {
    return (uint16_t)((2 * f->bias + 1) << f->fraction_bits);
}

// IEEE 754's definition. Infinity's bits give the power of two that follows the largest number.
static double value_of(const format *f, uint16_t bits) {
    const int exponent = bits >> f->fraction_bits;
    const double fraction = ldexp(bits % (1 << f->fraction_bits), -f->fraction_bits);
    return exponent ? ldexp(1 + fraction, exponent - f->bias) : ldexp(fraction, 1 - f->bias);
}

static void assert_narrows_to(const format *f, float value, int bits) {
    assert_int_equal(f->narrow(value), bits);
    assert_int_equal(f->narrow(-value), SIGN | bits);
}

static void finite_values_convert_exactly(void **state) {
    const format *f = *state;
    for (uint16_t bits = 0; bits < infinity_of(f); bits++) {
        const float value = (float)value_of(f, bits);
        assert_true(f->widen(bits) == value && !signbit(f->widen(bits)));
        assert_true(f->widen(SIGN | bits) == -value && signbit(f->widen(SIGN | bits)));
        assert_narrows_to(f, value, bits);
    }
}

static void narrowing_rounds_to_nearest_and_ties_to_even(void **state) {
    const format *f = *state;
    for (uint16_t below = 0; below < infinity_of(f); below++) {
        const uint16_t above = (uint16_t)(below + 1);
        const float tie = (float)((value_of(f, below) + value_of(f, above)) / 2);
        assert_narrows_to(f, nextafterf(tie, 0), below);
        assert_narrows_to(f, tie, below % 2 ? above : below);
        assert_narrows_to(f, nextafterf(tie, INFINITY), above);
    }
}

static void infinities_and_nans_stay_what_they_are(void **state) {
    const format *f = *state;
    assert_true(f->widen(infinity_of(f)) == INFINITY);
    assert_narrows_to(f, INFINITY, infinity_of(f));
    assert_narrows_to(f, nextafterf(INFINITY, 0), infinity_of(f));
    for (int bits = infinity_of(f) + 1; bits < SIGN; bits++)
        assert_true(isnan(f->widen((uint16_t)bits)));

    // Its payload lies wholly in the bits that narrowing drops.
    const union {
        uint32_t bits;
        float value;
    } faint_nan = {0x7F800001};
    assert_true(isnan(f->widen(f->narrow(faint_nan.value))));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(finite_values_convert_exactly, &float16),
        cmocka_unit_test_prestate(finite_values_convert_exactly, &bfloat16),
        cmocka_unit_test_prestate(narrowing_rounds_to_nearest_and_ties_to_even, &float16),
        cmocka_unit_test_prestate(narrowing_rounds_to_nearest_and_ties_to_even, &bfloat16),
        cmocka_unit_test_prestate(infinities_and_nans_stay_what_they_are, &float16),
        cmocka_unit_test_prestate(infinities_and_nans_stay_what_they_are, &bfloat16),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
