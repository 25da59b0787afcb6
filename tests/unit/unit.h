// cmocka with the headers that it needs first, and what several tests share.

#ifndef MIDGE_TESTS_UNIT_H
#define MIDGE_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

// The high half of a linear congruential generator with Knuth's constants.
static inline uint32_t random_bits(uint64_t *seed) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*seed >> 32);
}

// From `low` to `high`, both included.
static inline int32_t random_between(uint64_t *seed, int32_t low, int32_t high) {
    return (int32_t)(low + random_bits(seed) % ((int64_t)high - low + 1));
}

// A block of exactly `size` bytes, so that AddressSanitizer sees any access past them.
static inline void *exact_block(size_t size) {
    void *block = malloc(size + !size);
    if (!block)
        abort();
    return block;
}

static inline void *exact_copy(const void *bytes, size_t size) {
    return memcpy(exact_block(size), bytes, size);
}

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("\"%s\" is not in \"%s\"", part, text);                                       \
    } while (0)

#endif
