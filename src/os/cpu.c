#define _DARWIN_C_SOURCE // For the BSD types in <sys/sysctl.h>.
#define _DEFAULT_SOURCE  // For syscall.
#define _BSD_SOURCE      // Its name before glibc 2.19.

#include "os/os.h"

#if defined(__x86_64__) && defined(__GNUC__)
#include <cpuid.h>
#elif defined(MIDGE_HAS_NEON_KERNELS) && defined(__linux__)
#include <sys/auxv.h>
#endif

#if MIDGE_HOSTED && defined(__x86_64__) && defined(__linux__) && !defined(MIDGE_WITHOUT_AMX)
#define MAY_USE_AMX
#include <sys/syscall.h>
#include <unistd.h>
#endif

// The headers of older compilers and C libraries lack these, so they have their own names here.
enum {
    CPUID_1_ECX_F16C = 1 << 29,
    CPUID_7_0_ECX_AVX512_VNNI = 1 << 11,
    CPUID_7_0_EDX_AMX = 1 << 24 | 1 << 25, // AMX-TILE and AMX-INT8.
    CPUID_7_1_EAX_AVX_VNNI = 1 << 4,
    XSTATE_TILE_CONFIGURATION = 17, // This and the next are the numbers of bits in XCR0.
    XSTATE_TILE_DATA = 18,
    LINUX_ARCH_REQ_XCOMP_PERM = 0x1023,
    LINUX_HWCAP_ARM_NEON = 1 << 12,
    LINUX_HWCAP_AARCH64_DOT = 1 << 20,
    LINUX_AT_HWCAP2 = 26,
    LINUX_HWCAP2_AARCH64_I8MM = 1 << 13,
};

#ifdef __APPLE__
#include <stdlib.h>
#include <sys/sysctl.h>

// A name that this release of macOS does not know counts as absent.
static bool apple_has(const char *name) {
    int value = 0;
    size_t size = sizeof value;
    return sysctlbyname(name, &value, &size, NULL, 0) == 0 && value;
}
#endif

#if defined(__x86_64__) && defined(__GNUC__)

#ifdef __APPLE__
// Before Darwin 21.3, which is macOS 12.2, a signal could corrupt the mask registers.
static bool keeps_mask_registers(void) {
    char release[64] = "", *rest;
    size_t size = sizeof release - 1;
    if (sysctlbyname("kern.osrelease", release, &size, NULL, 0) != 0)
        return false;
    const long major = strtol(release, &rest, 10);
    return major > 21 || (major == 21 && *rest == '.' && strtol(rest + 1, NULL, 10) >= 3);
}

static bool has_avx2(void) {
    return apple_has("hw.optional.avx2_0") && apple_has("hw.optional.fma");
}

// macOS turns AVX-512 on for a thread at its first use, and until then XCR0 says that it is off.
static bool has_avx512(void) {
    return apple_has("hw.optional.avx512f") && apple_has("hw.optional.avx512bw") &&
           apple_has("hw.optional.avx512dq") && apple_has("hw.optional.avx512vl") &&
           keeps_mask_registers();
}
#else
// The compiler's runtime also checks that the operating system saves the wide registers.
static bool has_avx2(void) {
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static bool has_avx512(void) {
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}
#endif

// Call this only if has_avx512 is true. XGETBV could fault otherwise.
static bool system_saves_tiles(void) {
#ifdef MAY_USE_AMX
    uint32_t low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return (low >> XSTATE_TILE_CONFIGURATION & 1) && (low >> XSTATE_TILE_DATA & 1);
#else
    return false;
#endif
}

uint32_t midge_os_cpu_features(void) {
    unsigned eax, ebx, ecx, edx;
    // The AVX2 kernels also use F16C, which only a virtual machine might hide.
    const bool has_f16c = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & CPUID_1_ECX_F16C);
    uint32_t features = has_avx2() && has_f16c ? MIDGE_CPU_AVX2 : 0;
    if (has_avx512()) {
        features |= MIDGE_CPU_AVX512;
        if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (ecx & CPUID_7_0_ECX_AVX512_VNNI)) {
            features |= MIDGE_CPU_AVX512_VNNI;
            if ((edx & CPUID_7_0_EDX_AMX) == CPUID_7_0_EDX_AMX && system_saves_tiles())
                features |= MIDGE_CPU_AMX;
        }
    }
    // Clang's runtime has no name for this one. It uses the registers of AVX2.
    if (__get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) && (eax & CPUID_7_1_EAX_AVX_VNNI))
        features |= MIDGE_CPU_AVX_VNNI;
    return features;
}

#else

uint32_t midge_os_cpu_features(void) {
    uint32_t features = 0;
#if defined(__aarch64__)
    features |= MIDGE_CPU_NEON;
#if defined(__linux__)
    if (getauxval(AT_HWCAP) & LINUX_HWCAP_AARCH64_DOT)
        features |= MIDGE_CPU_NEON_DOT;
    if (getauxval(LINUX_AT_HWCAP2) & LINUX_HWCAP2_AARCH64_I8MM)
        features |= MIDGE_CPU_NEON_I8MM;
#elif defined(__APPLE__)
    if (apple_has("hw.optional.arm.FEAT_DotProd"))
        features |= MIDGE_CPU_NEON_DOT;
    if (apple_has("hw.optional.arm.FEAT_I8MM"))
        features |= MIDGE_CPU_NEON_I8MM;
#endif
#elif defined(MIDGE_HAS_NEON_KERNELS)
    if (getauxval(AT_HWCAP) & LINUX_HWCAP_ARM_NEON)
        features |= MIDGE_CPU_NEON;
#endif
    return features;
}

#endif

#if MIDGE_HOSTED
// The tile registers make a signal's frame 8 KiB larger. So Linux refuses while any thread has an
// alternate signal stack that is too small, and it checks that atomically. Its permission then
// holds for all the process's threads, and for the children of a fork.
bool midge_os_enable_amx(void) {
#ifdef MAY_USE_AMX
    return syscall(SYS_arch_prctl, (long)LINUX_ARCH_REQ_XCOMP_PERM, (long)XSTATE_TILE_DATA) == 0;
#else
    return false;
#endif
}
#endif
