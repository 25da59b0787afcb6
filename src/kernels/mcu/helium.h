// What the kernels for Arm's Helium (MVE) share. Their hot loops are in assembly, since GCC does
// not generate tail-predicated loops.

#ifndef MIDGE_KERNELS_MCU_HELIUM_H
#define MIDGE_KERNELS_MCU_HELIUM_H

#include <arm_mve.h>

#include "kernels/mcu/assembly.h"
#include "kernels/mcu/leftovers.h"

enum { VECTOR_BYTES = 16 };

// Copies `count` bytes, 16 at a time. The destination advances by `step` bytes for each 16.
#define MIDGE_HELIUM_COPY(from, to, count, step)                                                   \
    __asm__ volatile("dlstp.8 lr, %2\n"                                                            \
                     "1: vldrb.8 q0, [%0], #16\n"                                                  \
                     "vstrb.8 q0, [%1], #" #step "\n"                                              \
                     "letp lr, 1b"                                                                 \
                     : "+&r"(from), "+&r"(to)                                                      \
                     : "r"(count)                                                                  \
                     : "lr", "q0", "memory")

#endif
