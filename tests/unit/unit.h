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

#include "random.h"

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
