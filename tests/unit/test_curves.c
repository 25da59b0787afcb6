// The functions behind integer tables, against libm. The operators' tests pin their exact bits.

#include "unit.h"

#include <math.h>

#include "numeric/activation_q16.h"
#include "numeric/portable_math.h"
#include "numeric/table_q16.h"

static void assert_near(double x, double got, double expected, double allowed) {
    if (got != expected && !(fabs(got - expected) <= allowed))
        fail_msg("at %.17g the result is %.17g, not %.17g", x, got, expected);
}

static void assert_12_digits(double (*ours)(double), double (*theirs)(double), double x) {
    assert_near(x, ours(x), theirs(x), 1e-12 * fabs(theirs(x)) + 1e-300);
}

static void portable_functions_have_12_digits(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 100000; trial++) {
        const double x = ldexp((int32_t)random_bits(&seed) / 0x1p31, trial % 40 - 30);
        assert_12_digits(midge_portable_exp, exp, x);
        assert_12_digits(midge_portable_expm1, expm1, x);
        assert_12_digits(midge_portable_tanh, tanh, x);
        assert_12_digits(midge_portable_erfc, erfc, x);
        assert_12_digits(midge_portable_log, log, exp(x));
    }
}

static void portable_functions_take_infinities(void **state) {
    (void)state;
    assert_true(midge_portable_exp(HUGE_VAL) == HUGE_VAL && midge_portable_exp(-HUGE_VAL) == 0);
    assert_true(midge_portable_tanh(HUGE_VAL) == 1 && midge_portable_tanh(-HUGE_VAL) == -1);
    assert_true(midge_portable_erfc(HUGE_VAL) == 0 && midge_portable_erfc(-HUGE_VAL) == 2);
    assert_true(midge_portable_expm1(-HUGE_VAL) == -1 && midge_portable_log(HUGE_VAL) == HUGE_VAL);
}

static void phasors_have_15_digits(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < 100000; trial++) {
        const double angle = ldexp((int32_t)random_bits(&seed) / 0x1p31, trial % 20);
        const midge_phasor phasor = midge_portable_phasor(angle);
        assert_near(angle, phasor.re, cos(angle), 1e-15);
        assert_near(angle, phasor.im, sin(angle), 1e-15);
    }
}

static void int16_activations_stay_near_their_curves(void **state) {
    (void)state;
    for (int32_t x = INT16_MIN; x <= INT16_MAX; x++) {
        const double logistic = 32768 / (1 + exp(-x / 4096.0));
        assert_near(x, midge_logistic_q16(3 * x), logistic, 2);
        assert_near(x, midge_tanh_q16(3 * x), 32768 * tanh(x / 4096.0), 2);
        // The series end in Q2.13, whose step is four of the result's.
        assert_near(x, midge_logistic_series_q16((int16_t)x), logistic, 8);
        for (int32_t bits = 0; bits <= 6; bits++)
            assert_near(x, midge_tanh_series_q16((int16_t)x, bits),
                        32768 * tanh(ldexp(x, bits - 15)), 16);
    }
}

// Upstream spreads 512 segments over 65,535 steps but reads them as 128 each, so the table is up to
// one step of the input behind. Here that is 4 steps of the output at most.
static void a_table_follows_its_curve(void **state) {
    (void)state;
    midge_curve_q16 curve = {midge_portable_tanh, 0x1p-13, 100, 0x1p-15, false};
    for (int in_float32 = 0; in_float32 < 2; in_float32++) {
        curve.in_float32 = in_float32;
        midge_table_q16 table;
        midge_table_q16_fill(&table, &curve);
        for (int32_t x = INT16_MIN; x <= INT16_MAX; x++)
            assert_near(x, midge_table_q16_at(&table, (int16_t)x),
                        32768 * tanh((x - 100) * curve.input_scale), 4);
    }
}

static void a_table_saturates(void **state) {
    (void)state;
    midge_table_q16 table;
    midge_table_q16_fill(&table, &(midge_curve_q16){midge_portable_exp, 1, 0, 1, true});
    assert_int_equal(midge_table_q16_at(&table, INT16_MIN), 0);
    assert_int_equal(midge_table_q16_at(&table, INT16_MAX), INT16_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(portable_functions_have_12_digits),
        cmocka_unit_test(portable_functions_take_infinities),
        cmocka_unit_test(phasors_have_15_digits),
        cmocka_unit_test(int16_activations_stay_near_their_curves),
        cmocka_unit_test(a_table_follows_its_curve),
        cmocka_unit_test(a_table_saturates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
