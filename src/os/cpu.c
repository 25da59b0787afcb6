#include "os/os.h"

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
#endif
    return features;
}
