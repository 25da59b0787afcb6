#include "steps/elementwise/cast.h"

#include <math.h>

#include "numeric/float8.h"
#include "numeric/real.h"
#include "steps/elementwise/batch.h"

static bool is_real_type(midge_type type) {
    return midge_type_in(type, MIDGE_SET_REAL | MIDGE_SET_FLOAT8);
}

static double load_real(midge_type type, const void *array, size_t index) {
    if (midge_type_in(type, MIDGE_SET_FLOAT8))
        return (double)midge_float8_to_float(type, ((const uint8_t *)array)[index]);
    return midge_load_real(type, array, index);
}

static void store_real(midge_type type, void *array, size_t index, double value) {
    if (midge_type_in(type, MIDGE_SET_FLOAT8))
        ((uint8_t *)array)[index] = midge_float_to_float8(type, (float)value);
    else
        midge_store_real(type, array, index, value);
}

static int64_t real_to_integer(double value, midge_type to) {
    if (to == MIDGE_BOOL)
        return value != 0.0;
    if (value <= (double)midge_type_lowest(to))
        return midge_type_lowest(to);
    if (!(value < (double)midge_type_highest(to)))
        return (int64_t)midge_type_highest(to);
    return to == MIDGE_UINT64 ? (int64_t)(uint64_t)value : (int64_t)value;
}

// Going to float32 by way of double would round twice.
static double integer_to_real(int64_t value, midge_type from, midge_type to) {
    if (from == MIDGE_UINT64)
        return to == MIDGE_FLOAT64 ? (double)(uint64_t)value : (double)(float)(uint64_t)value;
    return to == MIDGE_FLOAT64 ? (double)value : (double)(float)value;
}

static void convert(midge_type from, const void *input, size_t source, midge_type to, void *output,
                    size_t target) {
    if (is_real_type(from)) {
        const double value = load_real(from, input, source);
        if (is_real_type(to))
            store_real(to, output, target, value);
        else
            midge_store_integer(to, output, target, real_to_integer(value, to));
        return;
    }
    const int64_t value = midge_load_integer(from, input, source);
    if (is_real_type(to))
        store_real(to, output, target, integer_to_real(value, from, to));
    else
        midge_store_integer(to, output, target, value);
}

// A fast path, since whole images and weights are cast this way.
static void small_integers_to_f32(midge_type from, const void *input, float *output, size_t end) {
    for (midge_batch at = midge_batch_from(0, end); at.count; at = midge_batch_after(at, end)) {
        int32_t values[MIDGE_BATCH];
        midge_batch_load(at, from, input, values);
        for (size_t i = 0; i < at.count; i++)
            output[at.first + i] = (float)values[i];
    }
}

static midge_status run_cast(const midge_call *call) {
    const midge_cast_params params = *(const midge_cast_params *)call->params;
    const void *input = midge_call_operand(call, 0);
    void *output = midge_call_operand(call, 1);
    const midge_type from = midge_part_type((midge_type)params.from);
    const midge_type to = midge_part_type((midge_type)params.to);
    const bool fits_int32 =
        from == MIDGE_INT32 || (!is_real_type(from) && midge_type_bits(from) < 32);
    if (fits_int32 && params.to == MIDGE_FLOAT32) {
        small_integers_to_f32(from, input, output, params.count);
        return MIDGE_OK;
    }

    const size_t from_parts = from == (midge_type)params.from ? 1 : 2;
    const size_t to_parts = to == (midge_type)params.to ? 1 : 2;
    for (size_t i = 0; i < params.count; i++) {
        convert(from, input, i * from_parts, to, output, i * to_parts);
        if (to_parts == 2)
            store_real(to, output, 2 * i + 1,
                       from_parts == 2 ? load_real(from, input, 2 * i + 1) : 0.0);
    }
    return MIDGE_OK;
}

static midge_status run_complex_abs(const midge_call *call) {
    const midge_cast_params params = *(const midge_cast_params *)call->params;
    const midge_type type = (midge_type)params.to;
    const void *input = midge_call_operand(call, 0);
    void *output = midge_call_operand(call, 1);
    for (size_t i = 0; i < params.count; i++) {
        if (type == MIDGE_FLOAT64) {
            ((double *)output)[i] =
                hypot(((const double *)input)[2 * i], ((const double *)input)[2 * i + 1]);
            continue;
        }
        // The square of a float cannot overflow a double, so the slower hypot is needed only for
        // NaN.
        const double re = (double)((const float *)input)[2 * i],
                     im = (double)((const float *)input)[2 * i + 1];
        ((float *)output)[i] =
            (float)(isunordered(re, im) ? hypot(re, im) : sqrt(re * re + im * im));
    }
    return MIDGE_OK;
}

const midge_step_kind midge_step_cast = {.run = run_cast, .name = "cast", .operand_count = 2};
const midge_step_kind midge_step_complex_abs = {
    .run = run_complex_abs, .name = "complex_abs", .operand_count = 2};
