#include "labels/label_format.h"

#include <regex.h>
#include <stdlib.h>

// Only this much of a file is searched.
enum { MAX_HEAD = 16 << 10 };

#define SPACE "[ \t\n]*"
#define LINE_START "(^|\n)[ \t]*"
#define AFTER_COMMENTS "^((#[^\n]*|---)?[ \t]*\n)*[ \t]*"
#define PROTOBUF "a label map in Protocol Buffers' text format (.pbtxt)"

typedef struct {
    enum { IN_NAME, IN_TEXT } place;
    label_format format;
    const char *pattern;
    const char *description;
} format_sign;

// The first that matches decides. None may match a list of tokens, such as "[PAD]" or "<s>".
static const format_sign signs[] = {
    {IN_NAME, FORMAT_UNREAD, "\\.(pbtxt|prototxt|textproto)$", PROTOBUF},
    {IN_TEXT, FORMAT_UNREAD, LINE_START "(item|entry)[ \t]*:?[ \t]*[{<]", PROTOBUF},
    {IN_TEXT, FORMAT_UNREAD, "^" SPACE "<([?]xml|!DOCTYPE|html[ >]|[^>\n]*>" SPACE "<[^\n]*</)",
     "XML or HTML"},
    {IN_TEXT, FORMAT_UNREAD, "^[{][\\]rtf", "rich text (RTF)"},
    {IN_TEXT, FORMAT_UNREAD, "^version https://git-lfs", "a Git LFS pointer to the real file"},
    {IN_NAME, FORMAT_UNREAD, "\\.(toml|ini|cfg|xml|py|js|h|c|cc|cpp)$", "code or settings"},
    {IN_NAME, FORMAT_JSON, "\\.json$"},
    {IN_NAME, FORMAT_YAML, "\\.ya?ml$"},
    {IN_TEXT, FORMAT_JSON_OR_YAML, "^" SPACE "([[{]" SPACE ")+([\"'][^\n]|[0-9]+[:,])"},
    {IN_TEXT, FORMAT_YAML, "(^|\n)(names|id2label|labels|classes):[ \t]*([[{]|(#[^\n]*)?\n[ -])"},
    {IN_TEXT, FORMAT_YAML, AFTER_COMMENTS "- [^\n]*\n[ \t]*- "},
    {IN_TEXT, FORMAT_UNREAD, LINE_START "[A-Za-z_][]A-Za-z_0-9 *[]*=[ \t]*[[{(]",
     "code or settings"},
    {IN_NAME, FORMAT_TABLE, "\\.[ct]sv$"},
};

static bool matches(const format_sign *sign, const char *text) {
    regex_t compiled;
    const int flags = REG_EXTENDED | REG_NOSUB | (sign->place == IN_NAME ? REG_ICASE : 0);
    if (regcomp(&compiled, sign->pattern, flags) != 0)
        exit_out_of_memory();
    const bool is_match = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return is_match;
}

label_format label_format_of(const char *path, span text, const char **description) {
    char *head = span_copy((span){text.text, MIDGE_MIN(text.length, MAX_HEAD)});
    const format_sign *sign = signs;
    const format_sign *const end = signs + MIDGE_COUNT(signs);
    while (sign < end && !matches(sign, sign->place == IN_NAME ? path : head))
        sign++;
    free(head);
    *description = sign < end ? sign->description : NULL;
    return sign < end ? sign->format : FORMAT_TEXT;
}
