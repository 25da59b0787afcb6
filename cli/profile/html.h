// The pieces that the pages of `report` and `compare` share.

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

// Writes the head, which allows no script and no other file, and the heading.
void html_start_page(FILE *stream, const char *name);

// One headline figure in a <dl>. The texts are not escaped.
void html_write_card(FILE *stream, const char *title, const char *figure, const char *note,
                     const char *unit);

// Colours are the CSS classes c0 to c7. The six costliest operators get one each, and the other
// operators share one.
enum { HTML_OTHER_OPERATORS = 6, HTML_GREY };

static inline size_t html_color(size_t rank) {
    return MIDGE_MIN(rank, HTML_OTHER_OPERATORS);
}

#endif
