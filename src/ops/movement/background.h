// Fills a node's first output with a background value, before the operator's copies overwrite parts
// of it.

#ifndef MIDGE_OPS_MOVEMENT_BACKGROUND_H
#define MIDGE_OPS_MOVEMENT_BACKGROUND_H

#include "ops/op.h"

// Checks that an input is a single element of the output's type.
midge_status midge_expect_element(midge_node *node, uint32_t position);

// Fills the output with an input that midge_expect_element has checked.
midge_status midge_fill_with_input(midge_node *node, uint32_t position);

// Fills the output with a number, which must be 0 unless the output holds integers.
midge_status midge_fill_with_number(midge_node *node, int32_t number);

// Copies the first input to the output. Emits no step if the output can reuse the input's memory.
midge_status midge_fill_with_first_input(midge_node *node);

// Clears the unused bits in the last byte of a packed output, since no copy writes them.
midge_status midge_clear_spare_bits(midge_node *node);

static inline bool midge_has_zero_point(midge_type type) {
    return midge_type_in(type, MIDGE_SET_Q8 | MIDGE_SET_Q16);
}

// Checks that the output can represent the real value 0: its zero point must fit its type.
midge_status midge_expect_real_zero(midge_node *node);

// Fills the output with the real value 0, which is the zero point if it is quantised.
midge_status midge_fill_with_real_zero(midge_node *node);

#endif
