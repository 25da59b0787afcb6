// Quantising a row of floats at run time.

#include "unit.h"

#include <math.h>

#include "numeric/hybrid.h"

enum { COUNT = 9, STRIDE = 2, UNTOUCHED = 55 };

static void values_come_back_within_half_a_step(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 2000; trial++) {
        const bool asymmetric = trial % 2;
        const int32_t least = random_between(&seed, -1500, 500);
        float values[COUNT * STRIDE], low = 0, high = 0;
        int8_t row[COUNT * STRIDE];
        for (size_t i = 0; i < MIDGE_COUNT(values); i += STRIDE) {
            values[i] = (float)random_between(&seed, least, least + 1000) / 64;
            values[i + 1] = NAN;
            row[i + 1] = UNTOUCHED;
            low = fminf(low, values[i]);
            high = fmaxf(high, values[i]);
        }

        const midge_row_format format = midge_quantize_row(values, COUNT, STRIDE, asymmetric, row);
        assert_true(format.scale == (asymmetric ? (high - low) / 255 : fmaxf(high, -low) / 127));
        assert_true(asymmetric || format.zero_point == 0);
        for (size_t i = 0; i < MIDGE_COUNT(values); i += STRIDE) {
            const float steps = (float)(row[i] - format.zero_point);
            assert_true(fabsf(steps - values[i] / format.scale) < 0.501f);
            assert_int_equal(row[i + 1], UNTOUCHED);
        }
    }
}

static void rows_without_a_range_have_set_scales(void **state) {
    (void)state;
    for (int asymmetric = 0; asymmetric < 2; asymmetric++) {
        int8_t row[2] = {1, 1};
        assert_true(midge_quantize_row((float[]){0, 0}, 2, 1, asymmetric, row).scale == 1);
        assert_true(row[0] == 0 && row[1] == 0);
        assert_true(isnan(midge_quantize_row((float[]){1, NAN}, 2, 1, asymmetric, row).scale));
        assert_true(isnan(midge_quantize_row((float[]){INFINITY, 1}, 2, 1, asymmetric, row).scale));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_come_back_within_half_a_step),
        cmocka_unit_test(rows_without_a_range_have_set_scales),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
