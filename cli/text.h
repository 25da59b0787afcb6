// Prints and copies text safely. Names from models, label files and the command line may hold any
// bytes.

#ifndef MIDGE_CLI_TEXT_H
#define MIDGE_CLI_TEXT_H

#include <stdbool.h>
#include <stdio.h>

// Prints '?' for control characters and for bytes that are not UTF-8. Returns how many characters
// it printed.
int text_print(FILE *stream, const char *text);

// Like text_print to stdout, then pads with spaces to `width` characters.
void text_print_padded(const char *text, int width);

// Like text_print, escaped as the content of an HTML element or of a quoted attribute.
void text_print_html(FILE *stream, const char *text);

// Like text_print, as a quoted CSV field that no spreadsheet takes for a formula.
void text_print_csv(FILE *stream, const char *text);

// A copy, to be freed, with U+FFFD for each byte that is not UTF-8.
char *text_as_utf8(const char *text);

// A copy, to be freed.
char *text_copy(const char *text);

// Returns whether `text` contains `part`, ignoring case.
bool text_has(const char *text, const char *part);

static inline const char *text_plural(size_t count) {
    return count == 1 ? "" : "s";
}

#endif
