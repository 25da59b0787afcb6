#include "steps/reduce/number.h"

#include <float.h>
#include <math.h>

#include "base/sort.h"
#include "numeric/element.h"
#include "numeric/real.h"

static bool is_real(midge_type type) {
    return midge_type_in(type, MIDGE_SET_REAL);
}

midge_number midge_load_number(midge_type type, const void *array, size_t index) {
    if (is_real(type))
        return (midge_number){.real = midge_load_real(type, array, index)};
    return (midge_number){.integer = midge_load_integer(type, array, index)};
}

void midge_store_number(midge_type type, void *array, size_t index, midge_number value) {
    if (is_real(type))
        midge_store_real(type, array, index, value.real);
    else
        midge_store_integer(type, array, index, value.integer);
}

int midge_compare_numbers(midge_type type, midge_number a, midge_number b) {
    if (is_real(type))
        return isunordered(a.real, b.real) ? !isnan(a.real) - !isnan(b.real)
                                           : MIDGE_COMPARE(a.real, b.real);
    if (type == MIDGE_UINT64)
        return MIDGE_COMPARE((uint64_t)a.integer, (uint64_t)b.integer);
    return MIDGE_COMPARE(a.integer, b.integer);
}

static int64_t fold_integers(midge_fold_function function, bool is_unsigned, int64_t a, int64_t b) {
    const bool a_is_less = is_unsigned ? (uint64_t)a < (uint64_t)b : a < b;
    switch (function) {
    case MIDGE_FOLD_ADD:
        return (int64_t)((uint64_t)a + (uint64_t)b);
    case MIDGE_FOLD_MUL:
        return (int64_t)((uint64_t)a * (uint64_t)b);
    case MIDGE_FOLD_MIN:
        return a_is_less ? a : b;
    case MIDGE_FOLD_MAX:
        return a_is_less ? b : a;
    case MIDGE_FOLD_ALL:
        return a && b;
    default:
        return a || b;
    }
}

static double fold_reals(midge_fold_function function, double a, double b) {
    switch (function) {
    case MIDGE_FOLD_ADD:
        return a + b;
    case MIDGE_FOLD_MUL:
        return a * b;
    case MIDGE_FOLD_MIN:
        return MIDGE_MINIMUM(b, a);
    case MIDGE_FOLD_MAX:
        return MIDGE_MAXIMUM(b, a);
    default:
        return (double)fold_integers(function, false, a != 0.0, b != 0.0);
    }
}

midge_number midge_fold(midge_fold_function function, midge_type type, midge_number so_far,
                        midge_number next) {
    if (function == MIDGE_FOLD_LAST)
        return next;
    if (!is_real(type))
        return (midge_number){
            .integer = fold_integers(function, type == MIDGE_UINT64, so_far.integer, next.integer)};
    // A double is wide enough that rounding it to float gives exactly the float32 sum or product.
    const double real = fold_reals(function, so_far.real, next.real);
    return (midge_number){.real = type == MIDGE_FLOAT32 ? (double)(float)real : real};
}

void midge_fold_into(midge_fold_function function, midge_type type, void *array, size_t index,
                     midge_number next) {
    const midge_number so_far = midge_load_number(type, array, index);
    midge_store_number(type, array, index, midge_fold(function, type, so_far, next));
}

midge_number midge_fold_identity(midge_fold_function function, midge_type type) {
    if (function != MIDGE_FOLD_MIN && function != MIDGE_FOLD_MAX) {
        const bool is_one = function == MIDGE_FOLD_MUL || function == MIDGE_FOLD_ALL;
        return is_real(type) ? (midge_number){.real = is_one} : (midge_number){.integer = is_one};
    }
    if (is_real(type))
        return (midge_number){.real = (double)(function == MIDGE_FOLD_MIN ? FLT_MAX : -FLT_MAX)};
    return (midge_number){.integer = function == MIDGE_FOLD_MIN ? (int64_t)midge_type_highest(type)
                                                                : midge_type_lowest(type)};
}
