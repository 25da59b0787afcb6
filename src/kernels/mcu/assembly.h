// What the assembly of the DSP and Helium kernels shares.

#ifndef MIDGE_KERNELS_MCU_ASSEMBLY_H
#define MIDGE_KERNELS_MCU_ASSEMBLY_H

// The start and end of assembly that takes every register but r9, which some builds reserve. A
// compiler cannot give up so many, so the assembly saves them itself. r0 points at a *job*: a
// struct of its arguments.
#define MIDGE_ASM_SAVE "push {r4-r8, r10, r11, lr}\n"
#define MIDGE_ASM_RESTORE "pop {r4-r8, r10, r11, lr}\n"
#define MIDGE_ASM_CLOBBERS "r1", "r2", "r3", "r12", "cc", "memory"

#endif
