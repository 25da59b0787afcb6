#include "labels/labels.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "input/source.h"
#include "labels/label_format.h"
#include "labels/label_lines.h"
#include "labels/label_table.h"
#include "labels/label_tree.h"
#include "labels/yaml_tree.h"
#include "text.h"

// Bytes into text ---------------------------------------------------------------------------------

static bool starts_with(span text, const char *prefix) {
    return text.length >= strlen(prefix) && !memcmp(text.text, prefix, strlen(prefix));
}

// Converts all line endings to '\n', and returns how many there are. This includes "\r\r\n", which
// Python's csv module can write.
static size_t unify_line_ends(char *text) {
    size_t ends = 0;
    char *to = text;
    for (const char *from = text; *from;) {
        const size_t returns = strspn(from, "\r");
        const size_t copies = returns && from[returns] != '\n' ? returns : 0;
        memset(to, '\n', copies);
        to += copies;
        from += returns;
        ends += copies + (*from == '\n');
        if (*from)
            *to++ = *from++;
    }
    *to = '\0';
    return ends;
}

// The caller frees `text`, even on failure.
static cli_status decode(midge_mapping file, const char *path, char **text) {
    const span bytes = {file.bytes, file.size};
    if (starts_with(bytes, "PK\3\4") || starts_with(bytes, "\xD0\xCF\x11\xE0"))
        return fail("%s is a workbook or an archive: save its labels as CSV or plain text", path);
    const bool is_utf16 = starts_with(bytes, "\xFF\xFE") || starts_with(bytes, "\xFE\xFF");
    iconv_t converter = iconv_open("UTF-8", is_utf16 ? "UTF-16" : "UTF-8");
    if ((intptr_t)converter == -1)
        return fail("%s: cannot decode text: %s", path, strerror(errno));

    char *in = file.bytes;
    size_t in_left = file.size;
    size_t out_left = file.size + file.size / 2; // Two bytes of UTF-16 give at most three.
    char *out = *text = allocate(out_left + 1, 1);
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
    const bool has_nul = *text + strlen(*text) != out;
    const size_t line = unify_line_ends(*text) + 1;
    if (has_nul || in_left)
        return fail("%s: line %zu is not Unicode text, and %s: save the file as UTF-8", path, line,
                    has_nul ? "has a NUL byte" : "could be in any of several code pages");
    return CLI_OK;
}

// Text into labels --------------------------------------------------------------------------------

static cli_status read_document(span text, label_format format, label_origin origin,
                                label_list *labels) {
    json_error_t error;
    json_t *root = format == FORMAT_YAML
                       ? NULL
                       : json_loadb(text.text, text.length, JSON_REJECT_DUPLICATES, &error);
    if (!root && format == FORMAT_JSON)
        return fail("%s: line %d of this JSON: %s", labels->source, error.line, error.text);
    cli_status status = root ? CLI_OK : yaml_tree_read(text, labels->source, &root);
    if (status == CLI_OK && (origin != LABELS_IN_SETTINGS || label_tree_has_key(root)))
        status = label_tree_read(root, labels);
    json_decref(root);
    return status;
}

// For Excel, a first line such as "sep=;" names the delimiter. Returns it, or an empty span.
static span find_delimiter_line(span text) {
    const span line = span_after(text, starts_with(text, "\""));
    const size_t length = strlen("sep=");
    const bool is_there = starts_with(line, "sep=") && line.length > length;
    return is_there ? (span){line.text + length, 1} : span_of("");
}

// Leaves the list empty if none of the delimiters makes the text a table.
static cli_status read_table(span text, uint32_t lines_above, span delimiters, bool is_declared,
                             label_list *labels) {
    cli_status status = CLI_OK;
    for (size_t i = 0; i < delimiters.length && status == CLI_OK && !labels->count; i++) {
        if (!memchr(text.text, delimiters.text[i], text.length))
            continue;
        text_table table = {delimiters.text[i], .line = lines_above};
        const size_t open_quote = table_read_csv(&table, text);
        status = label_table_read(&table, is_declared, labels);
        if (status == CLI_OK && open_quote && labels->count)
            status = fail("%s: a quote on line %zu is never closed", labels->source, open_quote);
        table_free(&table);
    }
    return status;
}

static cli_status read_list_or_table(span text, bool is_declared, label_file *file) {
    label_list *labels = &file->readings[0];
    const span stated = find_delimiter_line(text);
    if (stated.length) {
        span line;
        span_next_line(&text, &line);
        is_declared = true;
    }
    CLI_TRY(read_table(text, stated.length > 0, stated.length ? stated : span_of("\t;,|:="),
                       is_declared, labels));
    return labels->count ? CLI_OK : label_lines_read(text, is_declared, file);
}

static cli_status read_text(span text, label_origin origin, label_file *file) {
    label_list *labels = &file->readings[0];
    const char *description;
    const label_format format = label_format_of(labels->source, text, &description);
    if (format == FORMAT_UNREAD)
        return fail("%s is %s, which Midge does not read: give the labels as a list, CSV, JSON or "
                    "YAML",
                    labels->source, description);
    if (format != FORMAT_TEXT && format != FORMAT_TABLE)
        return read_document(text, format, origin, labels);

    const bool has_indices = origin == LABELS_IN_ARCHIVE && label_lines_start_at_zero(text);
    file->is_by_line = format == FORMAT_TEXT && origin != LABELS_FROM_USER && !has_indices;
    if (file->is_by_line) {
        label_lines_read_exactly(text, labels);
        return CLI_OK;
    }
    return read_list_or_table(text, format == FORMAT_TABLE, file);
}

cli_status labels_parse(midge_mapping bytes, const char *source, label_origin origin,
                        label_file *file) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    file->readings[0].source = file->readings[1].source = source;
    char *decoded = NULL;
    cli_status status = decode(bytes, source, &decoded);
    if (status == CLI_OK) {
        const span text = span_of(decoded);
        const size_t start = starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
        status = read_text(span_after(text, start), origin, file);
    }
    free(decoded);
    if (status == CLI_OK && !file->readings[0].count && origin != LABELS_IN_SETTINGS)
        status = fail("%s: the file has no labels", source);
    if (status != CLI_OK)
        labels_free(file);
    return status;
}

cli_status labels_read(const char *path, label_file *file) {
    input_source *source = source_open(path);
    midge_mapping bytes;
    cli_status status =
        source_reaches(source, MAX_LABEL_BYTES + 1)
            ? fail("%s: a label file is limited to %d MiB", path, MAX_LABEL_BYTES >> 20)
            : source_content(source, &bytes);
    if (status == CLI_OK)
        status = labels_parse(bytes, path, LABELS_FROM_USER, file);
    source_close(source);
    return status;
}

void labels_free(label_file *file) {
    for (size_t i = 0; i < MIDGE_COUNT(file->readings); i++)
        label_list_free(&file->readings[i]);
}

// Fitting them to a model -------------------------------------------------------------------------

// Blank lines at the end of a model's own list may or may not be classes without names.
static size_t count_without_blank_end(const label_file *file) {
    const label_list *labels = &file->readings[0];
    size_t count = labels->count;
    while (file->is_by_line && count && !labels_name(labels, count - 1))
        count--;
    return count;
}

const label_list *labels_fitting(const label_file *file, size_t classes) {
    if (classes && classes >= count_without_blank_end(file) && classes <= file->readings[0].count)
        return &file->readings[0];
    return classes && classes == file->readings[1].count ? &file->readings[1] : NULL;
}

cli_status labels_refuse_count(const label_file *file, size_t classes) {
    const label_list *labels = &file->readings[0];
    const size_t count = count_without_blank_end(file);
    const char *cause = "";
    if (count < classes && labels->doubt == DOUBT_BLANK_LINE)
        cause = ": a blank line is not counted, so write ??? for a class without a name";
    else if (count + 1 == classes && labels->doubt == DOUBT_FROM_ONE)
        cause = ": it may need an index 0 for the background";
    else if (count + 1 == classes)
        cause = ": it may need a first line for the background";
    else if (count == classes + 1)
        cause = ": its first line may be a title, or for a background that the model lacks";
    else if (labels->doubt == DOUBT_ONE_LINE)
        cause = ": put each name on a line of its own";
    return fail("%s has %zu label%s, but the model scores %zu class%s%s", labels->source, count,
                text_plural(count), classes, classes == 1 ? "" : "es", cause);
}

cli_status labels_check_certain(const label_file *file) {
    static const char *const questions[] = {
        [DOUBT_BLANK_LINE] = "this blank line is a class: remove it, or write ??? on it",
        [DOUBT_TITLE] = "this line is a title or a class: remove it, or number the lines from 0",
        [DOUBT_FROM_ONE] = "index 1 is its class 0 or its class 1: give one name the index 0",
        [DOUBT_NUMBERS] = "the numbers are indices: add the header index,name, or quote each name",
        [DOUBT_ONE_LINE] = "this line is one name or several: put each on a line of its own",
    };
    const label_list *labels = &file->readings[0];
    if (labels->doubt == DOUBT_NONE)
        return CLI_OK;
    char place[32] = "";
    if (labels->doubt_line)
        snprintf(place, sizeof place, "line %zu: ", labels->doubt_line);
    return fail("%s: %sthe model does not say how many classes it has, so it is unclear whether %s",
                labels->source, place, questions[labels->doubt]);
}
