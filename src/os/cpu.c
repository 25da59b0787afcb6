#include "os/os.h"

#if defined(__x86_64__) && defined(__GNUC__)
#include <cpuid.h>
#elif defined(MIDGE_HAS_NEON_KERNELS) && defined(__linux__)
#include <sys/auxv.h>
#endif

uint32_t midge_os_cpu_features(void) {
    uint32_t features = 0;
#if defined(__x86_64__) && defined(__GNUC__)
    // The compiler's runtime also checks that the operating system saves the wide registers.
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        features |= MIDGE_CPU_AVX2;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        features |= MIDGE_CPU_AVX512;
    if (__builtin_cpu_supports("avx512vnni"))
        features |= MIDGE_CPU_AVX512_VNNI;
    // Clang's runtime has no name for this one. It uses the registers of AVX2.
    unsigned eax, ebx, ecx, edx;
    if (__get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) && (eax & bit_AVXVNNI))
        features |= MIDGE_CPU_AVX_VNNI;
#elif defined(__aarch64__)
    features |= MIDGE_CPU_NEON;
#ifdef __linux__
    if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
        features |= MIDGE_CPU_NEON_DOT;
    if (getauxval(AT_HWCAP2) & HWCAP2_I8MM)
        features |= MIDGE_CPU_NEON_I8MM;
#endif
#elif defined(MIDGE_HAS_NEON_KERNELS)
    if (getauxval(AT_HWCAP) & HWCAP_ARM_NEON)
        features |= MIDGE_CPU_NEON;
#endif
    return features;
}
