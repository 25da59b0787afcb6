#include "codegen/sources.h"

#include <string.h>

#include "codegen/carried.h"
#include "codegen/files.h"
#include "codegen/marks.h"

#define INCLUDE "#include \""
#define KERNELS "kernels/mcu/"
#define PORTABLE KERNELS "portable"

enum { NAME_ROOM = 128 };

static bool is_header(const midge_source *source) {
    return source->path[strlen(source->path) - 1] == 'h';
}

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

// Choosing ----------------------------------------------------------------------------------------

void midge_need_kind(const midge_step_kind *kind, bool *needed) {
    for (const midge_kind_sources *found = midge_carried_kinds; found->name; found++) {
        if (!strcmp(found->name, kind->name))
            needed[found->header] = needed[found->definition] = true;
    }
}

static size_t position_of(const char *path) {
    size_t position = 0;
    while (strcmp(midge_sources[position].path, path) != 0)
        position++;
    return position;
}

void midge_need_source(const char *path, bool *needed) {
    needed[position_of(path)] = true;
}

// Replaces the portable kernels, which `needs` lists, with the target's. Both define the same
// symbols.
static size_t for_target(size_t position, const midge_target *target) {
    const char *own = midge_sources[position].path;
    if (!midge_starts_with(own, PORTABLE))
        return position;
    char path[NAME_ROOM];
    snprintf(path, sizeof path, KERNELS "%s%s", target->kernels, own + strlen(PORTABLE));
    return position_of(path);
}

// NOLINTNEXTLINE(misc-no-recursion): at most once for each source.
static void add_needs_of(size_t position, const midge_target *target, bool *needed) {
    for (const short *need = midge_sources[position].needs; *need >= 0; need++) {
        const size_t other = for_target((size_t)*need, target);
        if (!needed[other]) {
            needed[other] = true;
            add_needs_of(other, target, needed);
        }
    }
}

// Writing -----------------------------------------------------------------------------------------

// Turns "steps/step.h" into "midge_steps_step.h". `path` ends at a quote, if it has one.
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
    needed[position_of("steps/step.c")] = needed[position_of("base/foreign_build.h")] = true;
    for (size_t i = 0; i < midge_source_count; i++) {
        if (needed[i])
            add_needs_of(i, out->target, needed);
    }
    for (size_t i = 0; i < midge_source_count; i++) {
        if (needed[i])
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
