// The formulas of docs/numbers.md, written here with division in place of shifts.

#include "unit.h"

#include <math.h>

#include "numeric/element.h"
#include "numeric/fixed_point.h"
#include "numeric/saturated_bias.h"

enum { TRIALS = 200000 };

static int64_t power_of_two(int32_t exponent) {
    return (int64_t)1 << exponent;
}

static int64_t divide_ties_up(int64_t value, int64_t divisor) {
    const int64_t raised = value + divisor / 2;
    return raised / divisor - (raised % divisor < 0);
}

static int64_t divide_ties_away(int64_t value, int64_t divisor) {
    return (value + (value < 0 ? -divisor : divisor) / 2) / divisor;
}

// Of any magnitude, since small numbers are the ones that meet ties.
static int32_t random_value(uint64_t *seed) {
    const int32_t bits = (int32_t)random_bits(seed);
    return bits >> random_between(seed, 0, 31);
}

static midge_multiplier random_multiplier(uint64_t *seed) {
    const int32_t mantissa = random_between(seed, 1 << 30, INT32_MAX);
    const int32_t zeros = random_between(seed, 0, 30);
    return (midge_multiplier){mantissa >> zeros << zeros, random_between(seed, -31, 31)};
}

static void assert_multiplier(double real, int32_t mantissa, int32_t exponent) {
    const midge_multiplier multiplier = midge_multiplier_from_real(real);
    assert_int_equal(multiplier.mantissa, mantissa);
    assert_int_equal(multiplier.exponent, exponent);
}

static void a_multiplier_is_the_nearest_of_31_bits(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        const int32_t whole = random_between(&seed, 1 << 30, INT32_MAX - 1);
        const int32_t quarters = random_between(&seed, 0, 3);
        const int32_t exponent = random_between(&seed, -31, 31);
        assert_multiplier(ldexp(whole + quarters / 4.0, exponent - 31), whole + (quarters >= 2),
                          exponent);
    }
    assert_multiplier(nextafter(1, 0), 1 << 30, 1);
    assert_multiplier(0x1p-32, 1 << 30, -31);
    assert_multiplier(0x1.fp-33, 0, 0);
    assert_multiplier(0, 0, 0);
    assert_multiplier(0x1p31, INT32_MAX, 31);
    assert_multiplier(HUGE_VAL, INT32_MAX, 31);
}

static void rescaling_rounds_twice(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < TRIALS; trial++) {
        const int32_t value = random_value(&seed);
        const midge_multiplier m = random_multiplier(&seed);
        const int64_t raised = midge_saturate(value * power_of_two(MIDGE_MAX(m.exponent, 0)));
        const int64_t product = divide_ties_up(raised * m.mantissa, power_of_two(31));
        const int64_t expected = divide_ties_away(product, power_of_two(MIDGE_MAX(-m.exponent, 0)));
        assert_int_equal(midge_rescale(value, m), expected);
        assert_int_equal(midge_rescale_sum(value, m), expected);
    }
    // 5 / 4 becomes 2.5, 3, 1.5 and then 2, where one rounding would give 1.
    assert_int_equal(midge_rescale(5, midge_multiplier_from_real(0.25)), 2);
    assert_int_equal(midge_rescale(-5, midge_multiplier_from_real(0.25)), -1);
    assert_int_equal(midge_shift_right_rounding(INT32_MIN, 32), -1);
    assert_int_equal(midge_shift_right_rounding(INT32_MAX, 32), 0);
}

static void a_sum_past_32_bits_keeps_its_value(void **state) {
    (void)state;
    const midge_multiplier multiplier = midge_multiplier_from_real(0x3p-30);
    assert_int_equal(midge_rescale_sum(1001 * power_of_two(30), multiplier), 3003);
    assert_int_equal(midge_rescale_sum(-1001 * power_of_two(30), multiplier), -3003);
}

static void wide_rescaling_rounds_once(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (int trial = 0; trial < TRIALS; trial++) {
        int64_t value = random_value(&seed);
        value *= random_between(&seed, 1, 1 << (trial % 17));
        midge_multiplier m = random_multiplier(&seed);
        m.exponent = MIDGE_MIN(m.exponent, 15);
        const int64_t mantissa = MIDGE_MIN(divide_ties_up(m.mantissa, 1 << 16), INT16_MAX);
        const int64_t expected = divide_ties_up(value * mantissa, power_of_two(15 - m.exponent));
        assert_int_equal(midge_rescale_wide(value, m), midge_saturate(expected));
    }
    assert_int_equal(midge_rescale_wide(-3, midge_multiplier_from_real(0x1p20)), -(3 << 20));
    assert_int_equal(midge_rescale_wide(1 << 20, midge_multiplier_from_real(0x1p20)), INT32_MAX);
}

static void exp_and_reciprocal_follow_their_curves(void **state) {
    (void)state;
    uint64_t seed = 4;
    for (int trial = 0; trial < TRIALS; trial++) {
        const int32_t value = random_value(&seed);
        const int32_t x = value < 0 ? ~value : value;
        // The series stops before its fifth term, which is at most 8^-5 / 120.
        assert_true(fabs(midge_exp_q31(-x) / 0x1p31 - exp(-x / 0x1p26)) < 3e-7);
        assert_true(fabs(midge_reciprocal_of_one_plus_q31(x) - 0x1p31 / (1 + x / 0x1p31)) < 8);
    }
    assert_int_equal(midge_exp_q31(0), INT32_MAX);
    assert_int_equal(midge_exp_q31(INT32_MIN), 0);
}

static void log_follows_its_curve(void **state) {
    (void)state;
    for (uint64_t x = 1 << 19; x <= (uint64_t)1 << 50; x += x / 1000)
        assert_true(fabs(midge_log_q26(x) / 0x1p26 - log((double)x / 0x1p19)) < 1e-6);
}

static void floor_log2_finds_the_highest_bit(void **state) {
    (void)state;
    for (int32_t bit = 0; bit < 64; bit++) {
        assert_int_equal(midge_floor_log2((uint64_t)1 << bit), bit);
        assert_int_equal(midge_floor_log2(UINT64_MAX >> (63 - bit)), bit);
    }
}

static void stores_saturate_and_nan_gives_the_zero_point(void **state) {
    (void)state;
    const midge_q8 int8 = {.flip = 0x80, .zero_point = 128 - 5, .min = 128 - 100, .max = 128 + 90};
    for (int32_t element = INT8_MIN; element <= INT8_MAX; element++) {
        assert_int_equal(midge_q8_load((uint8_t)element, int8), element + 5);
        assert_int_equal((int8_t)midge_q8_store(element + 5, int8), midge_clamp(element, -100, 90));
    }
    assert_int_equal((int8_t)midge_q8_store(INT32_MIN, int8), -100);
    assert_int_equal((int8_t)midge_q8_store_float(INFINITY, int8), 90);
    assert_int_equal((int8_t)midge_q8_store_float(NAN, int8), -5);

    const midge_q16 int16 = {.zero_point = 7, .min = INT16_MIN, .max = INT16_MAX};
    assert_int_equal(midge_q16_store(INT32_MAX, int16), INT16_MAX);
    assert_int_equal(midge_q16_store_float(-1e30f, int16), INT16_MIN);
    assert_int_equal(midge_q16_store_float(NAN, int16), 7);
}

static void a_saturated_bias_is_replaced_exactly(void **state) {
    (void)state;
    uint64_t seed = 7;
    const int32_t biases[] = {INT32_MIN, -INT32_MAX, INT32_MAX};
    for (int trial = 0; trial < 3000; trial++) {
        const int32_t bias = biases[trial % 3];
        const midge_multiplier multiplier = {random_between(&seed, 1 << 30, INT32_MAX),
                                             random_between(&seed, -31, -18)};
        int32_t halved = bias;
        midge_multiplier doubled = multiplier;
        const int32_t reach = midge_replace_saturated_bias(&halved, &doubled);
        assert_true(reach >= (1 << 15) && doubled.exponent < 0);

        // Bisection finds the sums on each side of a rise in the output, if there is one.
        const int32_t first = midge_rescale_sum((int64_t)bias - reach, multiplier);
        int64_t sides[] = {-reach, reach};
        while (sides[0] + 1 < sides[1]) {
            const int64_t middle = (sides[0] + sides[1]) / 2;
            sides[midge_rescale_sum(bias + middle, multiplier) > first] = middle;
        }
        const int64_t sums[] = {-reach, reach, sides[0], sides[1],
                                random_between(&seed, -reach, reach)};
        for (size_t i = 0; i < MIDGE_COUNT(sums); i++) {
            assert_true(halved + sums[i] >= INT32_MIN && halved + sums[i] <= INT32_MAX);
            assert_int_equal(midge_rescale((int32_t)(halved + sums[i]), doubled),
                             midge_rescale_sum(bias + sums[i], multiplier));
        }
    }
    int32_t ordinary = INT32_MAX - 1;
    assert_int_equal(midge_replace_saturated_bias(&ordinary, &(midge_multiplier){1 << 30, -25}), 0);
    assert_int_equal(ordinary, INT32_MAX - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_multiplier_is_the_nearest_of_31_bits),
        cmocka_unit_test(rescaling_rounds_twice),
        cmocka_unit_test(a_sum_past_32_bits_keeps_its_value),
        cmocka_unit_test(a_saturated_bias_is_replaced_exactly),
        cmocka_unit_test(wide_rescaling_rounds_once),
        cmocka_unit_test(exp_and_reciprocal_follow_their_curves),
        cmocka_unit_test(log_follows_its_curve),
        cmocka_unit_test(floor_log2_finds_the_highest_bit),
        cmocka_unit_test(stores_saturate_and_nan_gives_the_zero_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
