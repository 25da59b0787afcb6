// The rows for midge_options.operators. Firmware links only the ones that it lists:
//
//     static const midge_operator *const operators[] = {&midge_op_conv_2d_q8, &midge_op_reshape};
//
// A row's name is the operator's, and then the type of its first input where there is a choice:
// f32, f16, or q8 for int8 and uint8. docs/operators.md lists their types. These rows belong to the
// "reference" back end. The one row midge_op_cpu adds the "cpu" back end, for all that are listed.
// Rows that end in mcu belong to that back end, and need no others for the nodes that they take.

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
