#include "midge/operators.h"
#include "runtime/core/settings.h"

const midge_operator *const midge_all_operators[] = {
#define MIDGE_OPERATOR(registration) &(registration),
#include "midge/operators.def"
#undef MIDGE_OPERATOR
};

const size_t midge_all_operator_count = MIDGE_COUNT(midge_all_operators);
