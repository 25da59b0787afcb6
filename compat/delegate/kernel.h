// The kernel that runs one of the host's partitions.

#ifndef MIDGE_COMPAT_DELEGATE_KERNEL_H
#define MIDGE_COMPAT_DELEGATE_KERNEL_H

#include "delegate/excerpt.h"

// What the kernels are told, for as long as the host is replacing nodes with them.
typedef struct tflite_handover {
    midge_options options;
    int *makers;   // See tflite_write_excerpt.
    bool *is_kept; // For each tensor: only Midge reads it, and from its own maker, so the host
                   // needs none.
} tflite_handover;

// Its `init` takes the handover from here.
extern _Thread_local const tflite_handover *tflite_current_handover;

extern const TfLiteRegistration tflite_midge_kernel;

#endif
