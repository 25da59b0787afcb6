// Reference steps that convert elements from one type to another, whatever their quantisation.
//
// Operands: input, output. The output may be an input whose elements have its size in bytes.

#ifndef MIDGE_STEPS_ELEMENTWISE_CAST_H
#define MIDGE_STEPS_ELEMENTWISE_CAST_H

#include "base/type.h"
#include "steps/step.h"

// The type of a complex number's real and imaginary parts. Other types are returned unchanged.
static inline midge_type midge_part_type(midge_type type) {
    if (!midge_type_in(type, MIDGE_SET_COMPLEX))
        return type;
    return type == MIDGE_COMPLEX64 ? MIDGE_FLOAT32 : MIDGE_FLOAT64;
}

typedef struct midge_cast_params {
    uint32_t count;
    int16_t from;
    int16_t to;
} midge_cast_params;

// Integer to integer wraps around. Float to integer truncates and saturates, and NaN gives the
// highest value. Of a complex number only the real part is read, unless the output is complex too.
extern const midge_step_kind midge_step_cast;

extern const midge_step_kind midge_step_complex_abs;

#endif
