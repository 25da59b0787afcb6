#include "text.h"

#include <string.h>
#include <strings.h>

#include "status.h"

// Returns the length of the UTF-8 character that starts `text`, or 0 if it is not well formed.
static size_t decode(const char *text, uint32_t *code) {
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (*code < 0x80)
        return 1;
    if (*code < 0xC0 || *code >= 0xF8)
        return 0;

    const size_t length = 2 + (size_t)(*code >= 0xE0) + (size_t)(*code >= 0xF0);
    *code &= 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3FU);
    }
    const bool is_surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code >= smallest[length] && *code <= 0x10FFFF && !is_surrogate ? length : 0;
}

typedef const char *const escapes[0x80]; // What replaces each ASCII character, or NULL.

static int print_escaped(FILE *stream, const char *text, escapes replacements) {
    int printed = 0;
    for (; *text; printed++) {
        uint32_t code;
        const size_t length = decode(text, &code);
        if (!length || code < 0x20 || (code >= 0x7F && code < 0xA0))
            fputc('?', stream);
        else if (length == 1 && replacements[code])
            fputs(replacements[code], stream);
        else
            fwrite(text, 1, length, stream);
        text += MIDGE_MAX(length, 1);
    }
    return printed;
}

int text_print(FILE *stream, const char *text) {
    static escapes none = {NULL};
    return print_escaped(stream, text, none);
}

void text_print_html(FILE *stream, const char *text) {
    static escapes entities = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};
    print_escaped(stream, text, entities);
}

void text_print_csv(FILE *stream, const char *text) {
    static escapes quotes = {['"'] = "\"\""};
    fputs(strspn(text + strspn(text, " "), "=+-@") ? "\"'" : "\"", stream);
    print_escaped(stream, text, quotes);
    fputc('"', stream);
}

void text_print_padded(const char *text, int width) {
    const int printed = text_print(stdout, text);
    printf("%*s", MIDGE_MAX(width - printed, 0), "");
}

char *text_as_utf8(const char *text) {
    static const char replacement[] = {'\xEF', '\xBF', '\xBD'};
    char *copy = allocate(strlen(text) + 1, sizeof replacement);
    for (char *end = copy; *text;) {
        uint32_t code;
        const size_t length = decode(text, &code);
        const size_t written = length ? length : sizeof replacement;
        memcpy(end, length ? text : replacement, written);
        end += written;
        text += MIDGE_MAX(length, 1);
    }
    return copy;
}

char *text_copy(const char *text) {
    const size_t size = strlen(text) + 1;
    return memcpy(allocate(size, 1), text, size);
}

bool text_has(const char *text, const char *part) {
    for (; *text; text++) {
        if (!strncasecmp(text, part, strlen(part)))
            return true;
    }
    return false;
}
