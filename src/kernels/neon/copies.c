#include "kernels/neon/vector.h"

#include "kernels/generic/copies.h"

const midge_copy_kernels midge_copies_neon = COPY_KERNELS;
