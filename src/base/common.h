// Small things that every folder uses.

#ifndef MIDGE_BASE_COMMON_H
#define MIDGE_BASE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Midge reads weights in place, so it needs a little-endian machine"
#endif

// To MinGW's GCC, "printf" means Microsoft's, which has no %zu.
#if defined(__MINGW32__) && !defined(__clang__)
#define MIDGE_PRINTF(format_at, values_at) __attribute__((format(gnu_printf, format_at, values_at)))
#elif defined(__GNUC__)
#define MIDGE_PRINTF(format_at, values_at) __attribute__((format(printf, format_at, values_at)))
#else
#define MIDGE_PRINTF(format_at, values_at)
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define MIDGE_INSTRUMENTED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define MIDGE_INSTRUMENTED
#endif
#endif

// Inlining is not forced under a sanitizer: with checks in every inlined copy, one file of kernels
// would take minutes to compile.
#if defined(__GNUC__) && !defined(MIDGE_INSTRUMENTED)
#define MIDGE_ALWAYS_INLINE inline __attribute__((always_inline))
#else
#define MIDGE_ALWAYS_INLINE inline
#endif

// 1 where there is a heap, files and threads. With 0, the only function of os/os.h that exists is
// midge_os_cpu_features.
#ifndef MIDGE_HOSTED
#if defined(__unix__) || defined(__APPLE__) || defined(_WIN32)
#define MIDGE_HOSTED 1
#else
#define MIDGE_HOSTED 0
#endif
#endif

#define MIDGE_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MIDGE_MIN(a, b) ((a) < (b) ? (a) : (b))
#define MIDGE_MAX(a, b) ((a) > (b) ? (a) : (b))

// Declares a pointer member that takes 8 bytes on every machine. Every struct in a caller's buffer
// uses it, so that a desktop can work out exactly how large a device's buffer must be.
#define MIDGE_WIDE(type, name)                                                                     \
    union {                                                                                        \
        type name;                                                                                 \
        _Alignas(8) uint64_t name##_width;                                                         \
    }

static inline size_t midge_divide_up(size_t value, size_t divisor) {
    return value / divisor + (value % divisor != 0);
}

static inline size_t midge_round_up(size_t value, size_t multiple) {
    return midge_divide_up(value, multiple) * multiple;
}

static inline bool midge_has_single_bit(int32_t value) {
    return value > 0 && (value & (value - 1)) == 0;
}

static inline int32_t midge_clamp(int32_t value, int32_t min, int32_t max) {
    return value < min ? min : MIDGE_MIN(value, max);
}

static inline int16_t midge_saturate_int16(int64_t value) {
    return (int16_t)(value < INT16_MIN ? INT16_MIN : MIDGE_MIN(value, INT16_MAX));
}

// Converts to size_t, saturating. Allocating SIZE_MAX bytes always fails, so a size that is too
// large for a 32-bit machine fails instead of wrapping around.
static inline size_t midge_saturate_size(uint64_t bytes) {
    return (size_t)MIDGE_MIN(bytes, SIZE_MAX);
}

static inline int32_t midge_saturate(int64_t value) {
    return (int32_t)(value < INT32_MIN ? INT32_MIN : MIDGE_MIN(value, INT32_MAX));
}

// Newlib's memcpy for a Cortex-M3 or later makes unaligned accesses, whatever flags its caller has.
// Its memmove does not.
#if defined(__thumb2__) && !defined(__ARM_FEATURE_UNALIGNED)
#include <string.h>
#undef memcpy
#define memcpy memmove
#endif

#endif
