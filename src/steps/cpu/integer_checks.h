// Steps that fail the run as midge_step_binary_integer would, if their one operand holds an integer
// that a map cannot take.

#ifndef MIDGE_STEPS_CPU_INTEGER_CHECKS_H
#define MIDGE_STEPS_CPU_INTEGER_CHECKS_H

#include "steps/step.h"

typedef struct midge_integer_check_params {
    uint32_t count;
    uint32_t element_bytes;
} midge_integer_check_params;

extern const midge_step_kind midge_step_vector_check_divisors;  // None may be 0.
extern const midge_step_kind midge_step_vector_check_exponents; // Int32. None may be negative.

#endif
