#include "kernels/portable/vector.h"

#include "kernels/generic/copies.h"

const midge_copy_kernels midge_copies_portable = COPY_KERNELS;
