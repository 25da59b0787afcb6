// The options of PAD, PADV2 and MIRROR_PAD.

#ifndef MIDGE_OPS_MOVEMENT_PAD_H
#define MIDGE_OPS_MOVEMENT_PAD_H

#include "graph/node.h"
#include "steps/nn/window.h"

typedef struct midge_pad_options {
    int32_t before[MIDGE_MAX_RANK];
    int32_t after[MIDGE_MAX_RANK];
} midge_pad_options;

extern const midge_op_def midge_pad_def;

// Fuses a PAD into the convolution after it, by changing `window` to read the PAD's input directly.
// Returns false if the PAD does anything but put zeros around images.
bool midge_fuse_pad(const midge_node *pad, midge_window *window);

#endif
