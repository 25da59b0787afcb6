// What libFuzzer calls and offers, and how a target reports a finding.

#ifndef MIDGE_TESTS_FUZZ_FUZZ_H
#define MIDGE_TESTS_FUZZ_FUZZ_H

#include <stdio.h>
#include <stdlib.h>

#include "base/common.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *bytes, size_t size, const uint8_t *other_bytes,
                                 size_t other_size, uint8_t *result, size_t max_size,
                                 unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t max_size);

#define require(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "Finding: " __VA_ARGS__);                                              \
            fputc('\n', stderr);                                                                   \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

// Has AddressSanitizer check that the bytes are there.
static inline void touch(const void *bytes, size_t size) {
    for (size_t at = 0; at<size; at += size - at> 64 ? 64 : 1)
        (void)((const volatile uint8_t *)bytes)[at];
}

#endif
