#include "labels.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "os/os.h"

enum { MAX_MEBIBYTES = 64 };

static bool starts_with(const char *bytes, size_t size, const char *prefix) {
    return size >= strlen(prefix) && !memcmp(bytes, prefix, strlen(prefix));
}

static cli_status decode(midge_mapping file, const char *path, char **text) {
    if (file.size > (size_t)MAX_MEBIBYTES << 20)
        return fail("%s: a label file is limited to %d MiB", path, MAX_MEBIBYTES);
    char *in = file.bytes;
    size_t in_left = file.size;
    const bool is_utf16 =
        starts_with(in, in_left, "\xFF\xFE") || starts_with(in, in_left, "\xFE\xFF");
    iconv_t converter = iconv_open("UTF-8", is_utf16 ? "UTF-16" : "UTF-8");
    if ((intptr_t)converter == -1)
        return fail("%s: cannot decode text: %s", path, strerror(errno));

    size_t out_left = file.size + file.size / 2; // Two bytes of UTF-16 give at most three.
    char *out = *text = allocate(out_left + 1, 1);
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
    if (in_left == 0 && *text + strlen(*text) == out)
        return CLI_OK;

    size_t line = 1;
    for (const char *at = *text; *at; at++)
        line += *at == '\n';
    return fail("%s: line %zu is not Unicode text: save the file as UTF-8", path, line);
}

static bool is_blank(char character) {
    return character == ' ' || character == '\t';
}

static void split_lines(label_list *labels) {
    static const char mark[] = "\xEF\xBB\xBF";
    const size_t size = strlen(labels->text);
    labels->names = (const char **)allocate(size / 2 + 1, sizeof *labels->names);

    char *rest;
    char *start = labels->text + (starts_with(labels->text, size, mark) ? strlen(mark) : 0);
    for (char *line = strtok_r(start, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        while (is_blank(*line))
            line++;
        for (char *end = line + strlen(line); end > line && is_blank(end[-1]);)
            *--end = '\0';
        if (*line)
            labels->names[labels->count++] = line;
    }
}

cli_status labels_read(const char *path, label_list *labels) {
    midge_mapping file;
    midge_error error;
    if (midge_os_map(path, &file, &error))
        return fail_with(&error);
    const cli_status status = decode(file, path, &labels->text);
    midge_os_unmap(file);
    CLI_TRY(status);
    split_lines(labels);
    return labels->count ? CLI_OK : fail("%s: the file has no labels", path);
}

void labels_free(label_list *labels) {
    free(labels->text);
    free((void *)labels->names);
}
