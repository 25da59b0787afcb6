#include "codegen/writer.h"

#include <stdarg.h>

void midge_print(const midge_writer *out, const char *format, ...) {
    char expanded[4096];
    size_t length = 0;
    for (; *format && length + MIDGE_MAX_NAME < sizeof expanded - 1; format++) {
        const char letter[] = {*format, 0};
        for (const char *part = *format == '@'   ? out->name
                                : *format == '$' ? out->capitals
                                                 : letter;
             *part;)
            expanded[length++] = *part++;
    }
    expanded[length] = 0;
    va_list values;
    va_start(values, format);
    vfprintf(out->file, expanded, values);
    va_end(values);
}

void midge_print_remark(const midge_writer *out, const char *text) {
    enum { MAX_LENGTH = 64 };
    size_t length = 0;
    for (; text[length] && length < MAX_LENGTH; length++) {
        const char letter = text[length];
        // "??/" is a backslash too.
        fputc(letter < ' ' || letter > '~' || letter == '\\' || letter == '?' ? '_' : letter,
              out->file);
    }
    fputs(text[length] ? "..." : "", out->file);
}

void midge_print_words(const midge_writer *out, size_t skipped, const uint8_t *bytes, size_t count,
                       size_t multiple) {
    enum { WORD = 4, LINE = 8 * WORD };
    const size_t total = midge_round_up(skipped + count, multiple);
    for (size_t at = 0; at < total; at += WORD) {
        uint32_t word = 0;
        for (size_t i = MIDGE_MAX(at, skipped); i < at + WORD && i < skipped + count; i++)
            word |= (uint32_t)bytes[i - skipped] << (i - at) * 8;
        const bool ends_line = (at + WORD) % LINE == 0 || at + WORD == total;
        fprintf(out->file, "%s0x%08x,%s", at % LINE ? " " : "    ", (unsigned)word,
                ends_line ? "\n" : "");
    }
}
