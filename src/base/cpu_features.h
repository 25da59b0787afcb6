// What a processor may offer beyond its architecture's baseline.

#ifndef MIDGE_BASE_CPU_FEATURES_H
#define MIDGE_BASE_CPU_FEATURES_H

enum {
    MIDGE_CPU_AVX2 = 1 << 0,   // With FMA.
    MIDGE_CPU_AVX512 = 1 << 1, // F, BW, DQ and VL.
    MIDGE_CPU_AVX512_VNNI = 1 << 2,

    MIDGE_CPU_UP_TO_AVX512 = MIDGE_CPU_AVX2 | MIDGE_CPU_AVX512,
    MIDGE_CPU_UP_TO_AVX512_VNNI = MIDGE_CPU_UP_TO_AVX512 | MIDGE_CPU_AVX512_VNNI,
};

#endif
