// The options of PAD, PADV2 and MIRROR_PAD.

#ifndef MIDGE_OPS_MOVEMENT_PAD_H
#define MIDGE_OPS_MOVEMENT_PAD_H

#include "midge/midge.h"

typedef struct midge_pad_options {
    int32_t before[MIDGE_MAX_RANK];
    int32_t after[MIDGE_MAX_RANK];
} midge_pad_options;

#endif
