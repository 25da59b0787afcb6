// The registrations for midge_options.operators. Firmware links only the ones that it lists:
//
//     static const midge_operator *const operators[] = {&midge_op_conv_2d_q8, &midge_op_reshape};
//
// A registration is named after its operator and, where there is a choice, the type of the first
// input: f32, f16, or q8 for int8 and uint8. docs/operators.md lists their types.
//
// Most registrations belong to the "reference" back end. midge_op_cpu adds the whole "cpu" back
// end, for all the operators that are listed. A registration that ends in _mcu belongs to the "mcu"
// back end, and is enough by itself for the nodes that it claims. It is for int8, unless it names
// another type, as midge_op_conv_2d_q16_mcu does.

#ifndef MIDGE_OPERATORS_H
#define MIDGE_OPERATORS_H

#include "midge/midge.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MIDGE_OPERATOR(row) MIDGE_API extern const midge_operator row;
#include "midge/operators.def"
#undef MIDGE_OPERATOR

#ifdef __cplusplus
}
#endif

#endif
