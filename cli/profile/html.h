// The small pieces that the parts of the report share.

#ifndef MIDGE_CLI_PROFILE_HTML_H
#define MIDGE_CLI_PROFILE_HTML_H

#include <stdio.h>

#include "status.h"

typedef struct number_text {
    char text[32];
} number_text;

number_text html_count(uint64_t count); // Such as "1,204,224".
number_text html_bytes(uint64_t bytes); // Such as "1.15 MiB".

// Prints `before`, then `text` escaped for HTML, then `after`. NULL text prints as nothing.
void html_print(FILE *stream, const char *before, const char *text, const char *after);

// Colours are the CSS classes c0 to c7. The six costliest operators get one each, and the other
// operators share one.
enum { HTML_OTHER_OPERATORS = 6, HTML_GREY };

static inline size_t html_color(size_t rank) {
    return MIDGE_MIN(rank, HTML_OTHER_OPERATORS);
}

#endif
