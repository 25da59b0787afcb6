// Addition of two tensors of one shape.

#ifndef MIDGE_STEPS_CPU_ADD_H
#define MIDGE_STEPS_CPU_ADD_H

#include "steps/binary.h"

// These take the parameters and operands of the reference's binary steps.
extern const midge_step_kind midge_step_add_f32;
extern const midge_step_kind midge_step_add_q8;

#endif
