// The roots of unity that the operators on spectra share.

#ifndef MIDGE_OPS_SIGNAL_ROOTS_H
#define MIDGE_OPS_SIGNAL_ROOTS_H

#include "numeric/portable_math.h"
#include "ops/op.h"

enum { MIDGE_MAX_ROOTS = 1 << 24 };

// A constant of `count` phasors: exp(-2 pi i k / count).
midge_operand midge_roots(midge_node *node, int32_t count);

#endif
