// What the first output holds before an operator's copies overwrite parts of it.

#ifndef MIDGE_OPS_MOVEMENT_BACKGROUND_H
#define MIDGE_OPS_MOVEMENT_BACKGROUND_H

#include "ops/op.h"

// Checks an input that is to be one element of the output.
midge_status midge_expect_element(midge_node *node, uint32_t position);

// Repeats such an input.
midge_status midge_fill_with_input(midge_node *node, uint32_t position);

// Repeats a number, which is 0 unless the output holds integers.
midge_status midge_fill_with_number(midge_node *node, int32_t number);

// Gives it the bytes of the first input, which takes no step if it can take their memory.
midge_status midge_fill_with_first_input(midge_node *node);

// Clears any bits after the last of its packed elements, since no copy writes those.
midge_status midge_clear_spare_bits(midge_node *node);

static inline bool midge_has_zero_point(midge_type type) {
    return midge_type_in(type, MIDGE_SET_Q8 | MIDGE_SET_Q16);
}

// Checks that an output can hold a real zero.
midge_status midge_expect_real_zero(midge_node *node);

// Repeats that zero.
midge_status midge_fill_with_real_zero(midge_node *node);

#endif
