#include "progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

static bool is_shown;

void progress_show(size_t done, size_t total) {
    static const char bar[] = "##############################";
    const size_t width = sizeof bar - 1;
    flockfile(stderr);
    is_shown = isatty(STDERR_FILENO);
    if (is_shown)
        fprintf(stderr, "\r[%-*.*s] %zu of %zu", (int)width, (int)(width * done / total), bar, done,
                total);
    funlockfile(stderr);
}

void progress_hide(void) {
    if (is_shown)
        fputs("\r\x1b[K", stderr);
    is_shown = false;
}
