// Rounding, at the places where a simpler formula goes wrong.

#include "unit.h"

#include "numeric/round.h"

static void only_a_whole_half_goes_away_from_zero(void **state) {
    (void)state;
    for (int sign = -1; sign <= 1; sign += 2) {
        for (int below = 0; below < 1 << 23; below = 2 * below + 1) {
            const double half = sign * (below + 0.5);
            assert_true(midge_round(half) == sign * (below + 1));
            assert_true(midge_round(nextafter(half, 0)) == sign * below);
            assert_true(midge_roundf((float)half) == (float)(sign * (below + 1)));
            assert_true(midge_roundf(nextafterf((float)half, 0)) == (float)(sign * below));
        }
    }
}

static void numbers_without_a_fraction_are_kept(void **state) {
    (void)state;
    assert_true(midge_round(0x1p52 + 1) == 0x1p52 + 1 && midge_round(-HUGE_VAL) == -HUGE_VAL);
    assert_true(midge_roundf(0x1p23f + 1) == 0x1p23f + 1 && midge_roundf(INFINITY) == INFINITY);
    assert_true(isnan(midge_round((double)NAN)) && isnan(midge_roundf(NAN)));
    assert_true(signbit(midge_round(-0.25)) && signbit(midge_roundf(-0.25f)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_whole_half_goes_away_from_zero),
        cmocka_unit_test(numbers_without_a_fraction_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
