// What a source needs is read off its text, whose layout is strict: a definition starts in the
// first column, and in a header only what uses it is indented.

#include "codegen/sources.h"

#include <ctype.h>
#include <string.h>

#include "codegen/marks.h"

#define INCLUDE "#include \""
#define KERNELS "kernels/mcu/"

enum { NAME_ROOM = 128 };

static bool is_header(const midge_source *source) {
    return source->path[strlen(source->path) - 1] == 'h';
}

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

// Names -------------------------------------------------------------------------------------------

static bool is_in_name(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

// Whether `name` is in code that is indented, or else in code that is not.
static bool has_name(const char *text, const char *name, bool is_indented) {
    for (const char *at = strstr(text, name); at; at = strstr(at + 1, name)) {
        const char *line = at;
        while (line > text && line[-1] != '\n')
            line--;
        if ((at == text || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)]) &&
            (*line == ' ') == is_indented && line[strspn(line, " ")] != '/')
            return true;
    }
    return false;
}

// Whether the line starts to define something that other files can use.
static bool read_definition(const char *line, char name[NAME_ROOM]) {
    const char *end = line + strcspn(line, "([=\n");
    if (!isalpha((unsigned char)*line) || *end == '\n' || midge_starts_with(line, "static ") ||
        midge_starts_with(line, "typedef ") || midge_starts_with(line, "enum "))
        return false;
    end -= end[-1] == ' ';
    const char *start = end;
    while (start > line && is_in_name(start[-1]))
        start--;
    snprintf(name, NAME_ROOM, "%.*s", (int)(end - start), start);
    return midge_starts_with(name, "midge_");
}

static bool is_used(const midge_source *source, const bool *needed) {
    char name[NAME_ROOM];
    for (const char *line = source->text; *line; line = next_line(line)) {
        const size_t count = read_definition(line, name) ? midge_source_count : 0;
        for (size_t i = 0; i < count; i++) {
            const midge_source *user = &midge_sources[i];
            if (needed[i] && (has_name(user->text, name, true) ||
                              (!is_header(user) && has_name(user->text, name, false))))
                return true;
        }
    }
    return false;
}

static bool is_included(const midge_source *header, const bool *needed) {
    char line[NAME_ROOM];
    snprintf(line, sizeof line, INCLUDE "%s\"", header->path);
    for (size_t i = 0; i < midge_source_count; i++) {
        if (needed[i] && strstr(midge_sources[i].text, line))
            return true;
    }
    return false;
}

void midge_need_kind(const midge_step_kind *kind, bool *needed) {
    char name[NAME_ROOM];
    snprintf(name, sizeof name, "midge_step_%s", kind->name);
    for (size_t i = 0; i < midge_source_count; i++)
        needed[i] = needed[i] || has_name(midge_sources[i].text, name, false);
}

static bool is_for_another_target(const midge_source *source, const midge_target *target) {
    return midge_starts_with(source->path, KERNELS) &&
           !midge_starts_with(source->path + strlen(KERNELS), target->kernels);
}

static void add_what_they_need(const midge_target *target, bool *needed) {
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = 0; i < midge_source_count; i++) {
            const midge_source *source = &midge_sources[i];
            if (needed[i])
                continue;
            needed[i] = is_header(source) ? is_included(source, needed)
                                          : !strcmp(source->path, "steps/step.c") ||
                                                (!is_for_another_target(source, target) &&
                                                 is_used(source, needed));
            has_grown |= needed[i];
        }
    }
}

// Writing -----------------------------------------------------------------------------------------

// `path` may end in a quote.
static const char *flatten(const char *path, char name[NAME_ROOM]) {
    snprintf(name, NAME_ROOM, "midge_%.*s", (int)strcspn(path, "\""), path);
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '_';
    return name;
}

void midge_print_includes(const midge_writer *out, const bool *needed) {
    char name[NAME_ROOM];
    for (size_t i = 0; i < midge_source_count; i++) {
        if (needed[i] && is_header(&midge_sources[i]))
            midge_print(out, INCLUDE "%s\"\n", flatten(midge_sources[i].path, name));
    }
}

static midge_status write_source(midge_writer *out, const midge_source *source) {
    char name[NAME_ROOM];
    MIDGE_TRY(midge_start_file(out, flatten(source->path, name)));
    if (!is_header(source))
        midge_print_runtime_check(out, false);
    midge_print(out, "\n");
    for (const char *line = source->text; *line; line = next_line(line)) {
        if (midge_starts_with(line, INCLUDE))
            midge_print(out, INCLUDE "%s\"\n", flatten(line + strlen(INCLUDE), name));
        else
            fwrite(line, 1, (size_t)(next_line(line) - line), out->file);
    }
    return MIDGE_OK;
}

midge_status midge_write_sources(midge_writer *out, bool *needed) {
    add_what_they_need(out->target, needed);
    for (size_t i = 0; i < midge_source_count; i++) {
        if (needed[i] || !strcmp(midge_sources[i].path, "base/foreign_build.h"))
            MIDGE_TRY(write_source(out, &midge_sources[i]));
    }
    MIDGE_TRY(midge_start_file(out, MIDGE_CONFIG_FILE));
    midge_print_runtime_id(out);
    midge_print(out,
                "\n#ifndef MIDGE_NO_MESSAGES\n#define MIDGE_NO_MESSAGES\n#endif\n"
                "#ifndef MIDGE_MCU_KERNELS\n#define MIDGE_MCU_KERNELS %s\n#endif\n\n" INCLUDE
                "midge_base_foreign_build.h\"\n",
                out->target->kernels_macro);
    return MIDGE_OK;
}
