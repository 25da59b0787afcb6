#include "status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "progress.h"
#include "text.h"

int flush_output(void) {
    static int cause; // A stream remembers that it has failed, but not why.
    if (!cause && (fflush(stdout) != 0 || ferror(stdout)))
        cause = errno ? errno : EIO;
    return cause;
}

void complain(const char *format, ...) {
    char message[8192];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);

    flockfile(stderr);
    progress_hide();
    flush_output(); // Keeps the order when both streams go to one place.
    fputs("midge: ", stderr);
    text_print(stderr, message);
    fputc('\n', stderr);
    funlockfile(stderr);
}

void exit_out_of_memory(void) {
    complain("out of memory");
    exit(CLI_FAILED);
}

static void *or_exit(void *block) {
    if (!block)
        exit_out_of_memory();
    return block;
}

void *allocate(size_t count, size_t item_size) {
    return or_exit(calloc(MIDGE_MAX(count, 1), MIDGE_MAX(item_size, 1)));
}

void *reallocate(void *items, size_t count, size_t item_size) {
    return or_exit(count <= SIZE_MAX / item_size ? realloc(items, count * item_size) : NULL);
}

void *make_room(void *items, size_t count, size_t item_size) {
    const bool is_full = (count & (count - 1)) == 0;
    return is_full ? reallocate(items, MIDGE_MAX(2 * count, 1), item_size) : items;
}
