// A piece of a longer text, with no NUL of its own at the end.

#ifndef MIDGE_CLI_LABELS_SPAN_H
#define MIDGE_CLI_LABELS_SPAN_H

#include <stdbool.h>
#include <stddef.h>

typedef struct span {
    const char *text;
    size_t length;
} span;

span span_of(const char *text);

// Leaves out the first `count` bytes.
span span_after(span whole, size_t count);

// Leaves out the spaces at both ends, including the invisible ones that come with pasted text.
span span_trim(span whole);

// How many bytes at the start are among those in `set`.
size_t span_count_leading(span whole, const char *set);

// Whether any byte is among those in `set`.
bool span_has_any(span whole, const char *set);

// Takes the next line from `rest`, without its '\n'. Returns false if there is none.
bool span_next_line(span *rest, span *line);

// A copy, to be freed.
char *span_copy(span whole);

// Returns a copy, to be freed, without enclosing quotes: "a ""b""" becomes a "b". Either kind of
// quote works, and a comma may follow. Text that is not in quotes is copied as it is.
char *span_copy_unquoted(span whole);

#endif
