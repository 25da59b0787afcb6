// cmocka with the headers that it needs first, and what several tests share.

#ifndef MIDGE_TESTS_UNIT_H
#define MIDGE_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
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

// Skips the test if the file is absent.
static inline const char *corpus_path(const char *name) {
    static char path[4096];
    const char *shared = getenv("MIDGE_SHARED");
    snprintf(path, sizeof path, "%s/corpus/%s", shared ? shared : "../shared", name);
    FILE *file = fopen(path, "rb");
    if (file) {
        fclose(file);
    } else {
        print_message("there is no %s: set MIDGE_SHARED to the folder of the corpus\n", path);
        skip();
    }
    return path;
}

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("\"%s\" is not in \"%s\"", part, text);                                       \
    } while (0)

#endif
