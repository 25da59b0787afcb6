// Seeded random numbers for the tests.

#ifndef MIDGE_TESTS_RANDOM_H
#define MIDGE_TESTS_RANDOM_H

#include <stdint.h>

// The high half of a linear congruential generator with Knuth's constants.
static inline uint32_t random_bits(uint64_t *seed) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*seed >> 32);
}

// From `low` to `high`, both included.
static inline int32_t random_between(uint64_t *seed, int32_t low, int32_t high) {
    return (int32_t)(low + random_bits(seed) % ((int64_t)high - low + 1));
}

#endif
