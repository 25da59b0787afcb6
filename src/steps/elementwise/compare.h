// Reference steps that compare two inputs, with broadcasting, and that select by the result.

#ifndef MIDGE_STEPS_ELEMENTWISE_COMPARE_H
#define MIDGE_STEPS_ELEMENTWISE_COMPARE_H

#include "steps/loop.h"
#include "steps/step.h"

// A comparison is a mask of the outcomes that make it true. For example, <= is LESS | EQUAL.
enum {
    MIDGE_ORDER_LESS = 1,
    MIDGE_ORDER_EQUAL = 2,
    MIDGE_ORDER_GREATER = 4,
    MIDGE_ORDER_NONE = 8, // At least one input is NaN.
};

// Quantised elements are compared as the float32 values that DEQUANTIZE would give.
typedef struct midge_compared {
    int32_t zero_point;
    float scale;
} midge_compared;

typedef struct midge_compare_params {
    int16_t orders;
    int16_t type;
    midge_compared a; // `a` and `b` are used only by the step for quantised types.
    midge_compared b;
    midge_loop loop; // Strides in elements, for a and b. The output is written in order.
} midge_compare_params;

// Operands: a, b, output. The output may be an input of bytes that is not broadcast.
extern const midge_step_kind midge_step_compare_f32;
extern const midge_step_kind midge_step_compare_quantized; // int8, uint8 and int16.
extern const midge_step_kind midge_step_compare_any;       // Bool, signed integers and reals.

typedef struct midge_select_params {
    uint32_t element_size;
    midge_loop loop; // Strides in elements, for the three inputs. The output is written in order.
} midge_select_params;

// Operands: condition, the values where it is true, those where it is false, output.
extern const midge_step_kind midge_step_select;

#endif
