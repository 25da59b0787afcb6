// What a back end needs to lower SVDF.

#ifndef MIDGE_OPS_RECURRENT_SVDF_H
#define MIDGE_OPS_RECURRENT_SVDF_H

#include "ops/recurrent/pass.h"
#include "steps/recurrent/svdf.h"

extern const midge_op_def midge_svdf_def;

// Emits a step with the parameters and operands of midge_step_svdf_q8.
midge_status midge_emit_svdf_q8(midge_node *node, const midge_step_kind *kind);

#endif
