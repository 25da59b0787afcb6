#include "labels.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "json.h"

enum { MAX_INDEX_DIGITS = 6 };

static bool starts_with(const char *bytes, size_t size, const char *prefix) {
    return size >= strlen(prefix) && !memcmp(bytes, prefix, strlen(prefix));
}

static cli_status decode(midge_mapping file, const char *path, char **text) {
    if (file.size > MAX_LABEL_BYTES)
        return fail("%s: a label file is limited to %d MiB", path, MAX_LABEL_BYTES >> 20);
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

// The name in a line such as "3 bird", "3: bird" or "3,bird", or NULL if it has another form.
static const char *split_index(const char *line, size_t *index) {
    const size_t digits = strspn(line, "0123456789");
    const char *name = line + digits + strspn(line + digits, " \t");
    if (*name == ':' || *name == ',' || (*name == '.' && is_blank(name[1])))
        name += 1 + strspn(name + 1, " \t");
    if (digits == 0 || digits > MAX_INDEX_DIGITS || name == line + digits || !*name)
        return NULL;
    *index = strtoul(line, NULL, 10);
    return name;
}

// Numbers are indices, and not part of names such as "30 km/h", only if every line has one of its
// own, and they count from 0 or 1 and skip fewer than they list.
static void apply_indices(label_list *labels) {
    size_t lowest = SIZE_MAX;
    size_t highest = 0;
    size_t index;
    for (size_t i = 0; i < labels->count; i++) {
        if (!split_index(labels->names[i], &index))
            return;
        lowest = MIDGE_MIN(lowest, index);
        highest = MIDGE_MAX(highest, index);
    }
    if (lowest > 1 || highest >= 2 * labels->count)
        return;

    const char **names = (const char **)allocate(highest + 1, sizeof *names);
    for (size_t i = 0; i < labels->count; i++) {
        const char *name = split_index(labels->names[i], &index);
        if (names[index - lowest]) {
            free((void *)names);
            return;
        }
        names[index - lowest] = name;
    }
    free((void *)labels->names);
    labels->names = names;
    labels->count = highest + 1 - lowest;
}

cli_status labels_parse(midge_mapping file, const char *source, label_list *labels) {
    labels->source = source;
    CLI_TRY(decode(file, source, &labels->text));
    split_lines(labels);
    apply_indices(labels);
    return labels->count ? CLI_OK : fail("%s: the file has no labels", source);
}

cli_status labels_parse_json(midge_mapping file, const char *source, label_list *labels) {
    json_error_t error;
    json_t *root = json_loadb(file.bytes, file.size, 0, &error);
    if (!root)
        return fail("%s: line %d: %s", source, error.line, error.text);
    const json_t *names = json_object_get(root, "names");
    labels->source = source;
    labels->count = json_object_size(names);
    labels->names = (const char **)allocate(labels->count, sizeof *labels->names);
    char *next = labels->text = allocate(file.size, 1); // No name is longer than it was in quotes.
    for (size_t i = 0; i < labels->count; i++) {
        char key[32];
        snprintf(key, sizeof key, "%zu", i);
        const char *name = json_string_value(json_object_get(names, key));
        if (name) {
            labels->names[i] = next;
            next = stpcpy(next, name) + 1;
        }
    }
    json_decref(root);
    return CLI_OK;
}

cli_status labels_read(const char *path, label_list *labels) {
    midge_mapping file;
    midge_error error;
    if (midge_os_map(path, &file, &error))
        return fail_with(&error);
    const cli_status status = labels_parse(file, path, labels);
    midge_os_unmap(file);
    return status;
}

void labels_free(label_list *labels) {
    free(labels->text);
    free((void *)labels->names);
}
