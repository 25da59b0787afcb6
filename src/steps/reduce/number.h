// Arithmetic on elements whose midge_type is known only at run time: bool, integers and reals.

#ifndef MIDGE_STEPS_REDUCE_NUMBER_H
#define MIDGE_STEPS_REDUCE_NUMBER_H

#include "base/type.h"

typedef union midge_number {
    int64_t integer;
    double real; // For MIDGE_SET_REAL.
} midge_number;

midge_number midge_load_number(midge_type type, const void *array, size_t index);
void midge_store_number(midge_type type, void *array, size_t index, midge_number value);

// Negative, zero or positive as a is below, equal to or above b. NaN is below all else.
int midge_compare_numbers(midge_type type, midge_number a, midge_number b);

typedef enum midge_fold_function {
    MIDGE_FOLD_ADD, // Integers wrap around, here and in MUL.
    MIDGE_FOLD_MUL,
    MIDGE_FOLD_MIN,
    MIDGE_FOLD_MAX,
    MIDGE_FOLD_ALL,
    MIDGE_FOLD_ANY,
    MIDGE_FOLD_LAST,
} midge_fold_function;

// Combines a running result with the next value. 16-bit reals are rounded only when they are
// stored.
midge_number midge_fold(midge_fold_function function, midge_type type, midge_number so_far,
                        midge_number next);

// Folds `next` into an element of an array.
void midge_fold_into(midge_fold_function function, midge_type type, void *array, size_t index,
                     midge_number next);

// The result of folding no elements, for bool, float32 and all integers except uint64. As in
// TensorFlow Lite, the identity of MIN and MAX is finite.
midge_number midge_fold_identity(midge_fold_function function, midge_type type);

#endif
