#include "kernels/avx2/vector.h"

#include "kernels/generic/copies.h"

const midge_copy_kernels midge_copies_avx2 = COPY_KERNELS;
