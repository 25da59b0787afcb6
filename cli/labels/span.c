#include "labels/span.h"

#include <string.h>

#include "status.h"

// The last five are the Ctrl-Z that ends a DOS file, the no-break space, the zero-width space, the
// ideographic space and the byte order mark.
static const char *const spaces[] = {
    " ", "\t", "\n", "\f", "\x1A", "\xC2\xA0", "\xE2\x80\x8B", "\xE3\x80\x80", "\xEF\xBB\xBF"};

span span_of(const char *text) {
    return (span){text, strlen(text)};
}

span span_after(span whole, size_t count) {
    return (span){whole.text + count, whole.length - count};
}

// The length of the space at one end, or 0.
static size_t measure_space(span whole, bool is_at_end) {
    for (size_t i = 0; i < MIDGE_COUNT(spaces); i++) {
        const size_t length = strlen(spaces[i]);
        if (length <= whole.length &&
            !memcmp(whole.text + (is_at_end ? whole.length - length : 0), spaces[i], length))
            return length;
    }
    return 0;
}

span span_trim(span whole) {
    for (size_t length; (length = measure_space(whole, false));)
        whole = span_after(whole, length);
    for (size_t length; (length = measure_space(whole, true));)
        whole.length -= length;
    return whole;
}

size_t span_count_leading(span whole, const char *set) {
    size_t count = 0;
    while (count < whole.length && strchr(set, whole.text[count]))
        count++;
    return count;
}

bool span_has_any(span whole, const char *set) {
    for (size_t i = 0; i < whole.length; i++) {
        if (strchr(set, whole.text[i]))
            return true;
    }
    return false;
}

bool span_next_line(span *rest, span *line) {
    if (rest->length == 0)
        return false;
    const char *end = memchr(rest->text, '\n', rest->length);
    *line = (span){rest->text, end ? (size_t)(end - rest->text) : rest->length};
    *rest = span_after(*rest, line->length + (end != NULL));
    return true;
}

char *span_copy(span whole) {
    return memcpy(allocate(whole.length + 1, 1), whole.text, whole.length);
}

char *span_copy_unquoted(span whole) {
    const size_t length = whole.length - (whole.length && whole.text[whole.length - 1] == ',');
    if (length < 3 || !span_count_leading(whole, "\"'") || whole.text[length - 1] != whole.text[0])
        return span_copy(whole);
    const char quote = whole.text[0];
    char *copy = allocate(whole.length + 1, 1);
    for (size_t from = 1, to = 0; from < length - 1; from++) {
        if (whole.text[from] == quote && (++from == length - 1 || whole.text[from] != quote))
            return memcpy(copy, whole.text, whole.length); // As in: "a" or "b"
        copy[to++] = whole.text[from];
    }
    return copy;
}
