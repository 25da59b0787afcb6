#include "status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "text.h"

void complain(const char *format, ...) {
    char message[8192];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);

    fflush(stdout); // Keeps the order when both streams go to one place.
    fputs("midge: ", stderr);
    text_print(stderr, message);
    fputc('\n', stderr);
}

void *allocate(size_t count, size_t item_size) {
    void *block = calloc(MIDGE_MAX(count, 1), MIDGE_MAX(item_size, 1));
    if (!block) {
        complain("out of memory");
        exit(CLI_FAILED);
    }
    return block;
}
