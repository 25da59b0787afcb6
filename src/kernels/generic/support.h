// What every vector.h builds on.

#ifndef MIDGE_KERNELS_GENERIC_SUPPORT_H
#define MIDGE_KERNELS_GENERIC_SUPPORT_H

#include <string.h>

#include "kernels/variants.h"

#define INLINE static MIDGE_ALWAYS_INLINE

#if defined(__GNUC__)
#define NOT_INLINE __attribute__((noinline))
#else
#define NOT_INLINE
#endif

// Put before a loop over registers, whose count is a constant once its function is inlined.
#if defined(MIDGE_INSTRUMENTED)
#define UNROLLED
#elif defined(__clang__)
#define UNROLLED _Pragma("unroll")
// This is only a hint. With one lane, some loops change so much that Clang reports it as ignored.
#pragma clang diagnostic ignored "-Wpass-failed"
#elif defined(__GNUC__) && __GNUC__ >= 8
#define UNROLLED _Pragma("GCC unroll 32")
#else
#define UNROLLED
#endif

// `address` need not be valid, since a prefetch never faults.
INLINE void prefetch(uintptr_t address) {
#if defined(__GNUC__)
    __builtin_prefetch((const void *)address, 0, 2); // NOLINT(performance-no-int-to-ptr)
#else
    (void)address;
#endif
}

enum { CACHE_LINE_BYTES = 64 };

// For a loop that reads an array once, `bytes` at a time, and is as fast as memory. Unlike
// `prefetch`, it fills the L1 cache, which costs nothing if the array is already in the L2 cache.
INLINE void prefetch_stream(const uint8_t *current, size_t bytes) {
    enum { BYTES_AHEAD = 8192 };
#if defined(__GNUC__)
    UNROLLED
    for (size_t i = 0; i < bytes; i += CACHE_LINE_BYTES)
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        __builtin_prefetch((const void *)((uintptr_t)current + BYTES_AHEAD + i));
#else
    (void)current, (void)bytes;
#endif
}

// Returns `address`, but hides from the compiler how it was computed. Otherwise GCC keeps each
// address's base and offset in separate registers, and runs out of them.
INLINE const uint8_t *as_computed(const uint8_t *address) {
#if defined(__GNUC__)
    __asm__("" : "+r"(address));
#endif
    return address;
}

// The `step_words` of midge_product_kernels. To change it, define it before including vector.h.
#ifndef STEP_WORDS
#define STEP_WORDS 1
#endif

#define TEXT_OF(token) #token
#define TEXT(macro) TEXT_OF(macro)
#define KERNEL_NAME(name) name "_" INSTRUCTION_SET

// Copies `bytes` bytes, which is at most `limit`, a power of two. It avoids a call to memcpy, which
// would make the caller spill its registers.
INLINE void copy_short(void *to, const void *from, size_t bytes, size_t limit) {
    if (bytes == limit) {
        memcpy(to, from, limit);
        return;
    }
    size_t done = 0;
    UNROLLED
    for (size_t piece = 32; piece; piece /= 2) {
        if (piece < limit && (bytes & piece)) {
            memcpy((uint8_t *)to + done, (const uint8_t *)from + done, piece);
            done += piece;
        }
    }
}

INLINE int32_t load_word(const void *address) {
    int32_t word;
    memcpy(&word, address, sizeof word);
    return word;
}

#endif
