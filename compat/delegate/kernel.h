// The kernel that runs one of the host's partitions.

#ifndef MIDGE_COMPAT_DELEGATE_KERNEL_H
#define MIDGE_COMPAT_DELEGATE_KERNEL_H

#include "delegate/excerpt.h"

// What the delegate passes to its kernels. Valid only during the host's
// ReplaceNodeSubsetsWithDelegateKernels.
typedef struct tflite_handover {
    midge_options options;
    int *weight_producers; // See tflite_write_excerpt.
    // For each tensor: true if only Midge's kernels read it and each computes it from its maker, so
    // the host needs no copy.
    bool *is_kept;
} tflite_handover;

// The kernel's `init` has no argument for the handover, so it reads this variable.
extern _Thread_local const tflite_handover *tflite_current_handover;

extern const TfLiteRegistration tflite_midge_kernel;

#endif
