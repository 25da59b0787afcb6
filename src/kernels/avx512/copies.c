#include "kernels/avx512/vector.h"

#include "kernels/generic/copies.h"

const midge_copy_kernels midge_copies_avx512 = COPY_KERNELS;
