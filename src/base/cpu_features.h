// What a processor may offer beyond its architecture's baseline.

#ifndef MIDGE_BASE_CPU_FEATURES_H
#define MIDGE_BASE_CPU_FEATURES_H

// On 32-bit Arm, the NEON kernels need the hard-float ABI, and Linux to report whether the
// processor has NEON.
#if defined(__aarch64__) || (defined(__ARM_PCS_VFP) && defined(__linux__))
#define MIDGE_HAS_NEON_KERNELS
#endif

enum {
    MIDGE_CPU_AVX2 = 1 << 0,   // With FMA.
    MIDGE_CPU_AVX512 = 1 << 1, // F, BW, DQ and VL.
    MIDGE_CPU_AVX512_VNNI = 1 << 2,
    MIDGE_CPU_AVX_VNNI = 1 << 3, // The 256-bit form, which needs no AVX-512.
    MIDGE_CPU_NEON = 1 << 4,
    MIDGE_CPU_NEON_DOT = 1 << 5,
    MIDGE_CPU_NEON_I8MM = 1 << 6,
    MIDGE_CPU_AMX = 1 << 7, // AMX-TILE and AMX-INT8.

    MIDGE_CPU_UP_TO_AVX_VNNI = MIDGE_CPU_AVX2 | MIDGE_CPU_AVX_VNNI,
    MIDGE_CPU_UP_TO_AVX512 = MIDGE_CPU_AVX2 | MIDGE_CPU_AVX512,
    MIDGE_CPU_UP_TO_AVX512_VNNI = MIDGE_CPU_UP_TO_AVX512 | MIDGE_CPU_AVX512_VNNI,
    MIDGE_CPU_UP_TO_AMX = MIDGE_CPU_UP_TO_AVX512_VNNI | MIDGE_CPU_AMX,
    MIDGE_CPU_UP_TO_NEON_DOT = MIDGE_CPU_NEON | MIDGE_CPU_NEON_DOT,
    MIDGE_CPU_UP_TO_NEON_I8MM = MIDGE_CPU_UP_TO_NEON_DOT | MIDGE_CPU_NEON_I8MM,
};

#endif
