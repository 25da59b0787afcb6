#include "base/cpu_features.h"
#include "kernels/variants.h"

#define TABLE(name, features, base, q8, q8_wide)                                                   \
    (&(const midge_kernels){name, features, &midge_arrays_##base, &midge_f32_##base,               \
                            &midge_q8_##q8, &midge_q8_##q8_wide})

// The build defines MIDGE_WITHOUT_* for instructions that its compiler is too old for.
const midge_kernels *const midge_kernel_tables[] = {
#ifdef __x86_64__
#ifndef MIDGE_WITHOUT_AVX512_VNNI
    TABLE("avx512vnni", MIDGE_CPU_UP_TO_AVX512_VNNI, avx512, avx512vnni, avx512vnni_wide),
#endif
    TABLE("avx512", MIDGE_CPU_UP_TO_AVX512, avx512, avx512, avx512),
#ifndef MIDGE_WITHOUT_AVX_VNNI
    TABLE("avxvnni", MIDGE_CPU_UP_TO_AVX_VNNI, avx2, avxvnni, avxvnni_wide),
#endif
    TABLE("avx2", MIDGE_CPU_AVX2, avx2, avx2, avx2),
#endif
#ifdef __aarch64__
#ifndef MIDGE_WITHOUT_NEON_I8MM
    TABLE("neoni8mm", MIDGE_CPU_UP_TO_NEON_I8MM, neon, neoni8mm, neon),
#endif
#ifndef MIDGE_WITHOUT_NEON_DOT
    TABLE("neondot", MIDGE_CPU_UP_TO_NEON_DOT, neon, neondot, neon),
#endif
#endif
#ifdef MIDGE_HAS_NEON_KERNELS
    TABLE("neon", MIDGE_CPU_NEON, neon, neon, neon),
#endif
    TABLE("portable", 0, portable, portable, portable),
    NULL,
};

const midge_kernels *midge_best_kernels(uint32_t features) {
    const midge_kernels *const *table = midge_kernel_tables;
    while ((*table)->features & ~features)
        table++;
    return *table;
}

uint8_t midge_kernels_number(const midge_kernels *kernels) {
    uint8_t number = 0;
    while (midge_kernel_tables[number] != kernels)
        number++;
    return number;
}
