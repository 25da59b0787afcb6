#include "codegen/marks.h"

#include <string.h>

#include "codegen/carried.h"

#define WRITTEN_BY "// Written by midge compile "
#define RUNTIME_MACRO "#define MIDGE_RUNTIME "

void midge_print_mark(const midge_writer *out) {
    midge_print(out,
                WRITTEN_BY MIDGE_VERSION
                ", for the target %s.\n// Do not edit it: the next midge compile replaces it.\n",
                out->target->name);
}

// A plan from Midge 0.1.0 has no check of its own, so midge_config.h stops any file that lacks one.
void midge_print_runtime_id(const midge_writer *out) {
    midge_print(out,
                "\n// A digest of the runtime's sources. A plan runs only with those that it was "
                "written for.\n" RUNTIME_MACRO "%s\n#ifndef MIDGE_CHECKS_RUNTIME\n"
                "_Static_assert(0, __BASE_FILE__ \" is from an earlier Midge than the midge_* "
                "files: \"\n                  \"run midge compile again for its model\");\n"
                "#endif\n",
                midge_sources_digest);
}

void midge_print_runtime_check(const midge_writer *out, bool is_plan) {
    midge_print(out,
                "\n#define MIDGE_CHECKS_RUNTIME\n#include \"midge_config.h\"\n"
                "#if MIDGE_RUNTIME != %s\n#error \"Another version of Midge has written "
                "midge_config.h: run midge compile again for ",
                midge_sources_digest);
    midge_print(out, is_plan ? "the model @\"\n#endif\n" : "each model\"\n#endif\n");
}

// Midge 0.1.0 put no mark on the runtime's files, so they are known by their names and first lines.
static bool is_unmarked_runtime(const char *name, const char *start) {
    static const char *const prefixes[] = {"midge_base_", "midge_kernels_mcu_", "midge_midge_",
                                           "midge_steps_"};
    for (size_t i = 0; i < MIDGE_COUNT(prefixes); i++) {
        if (midge_starts_with(name, prefixes[i]))
            return name[strlen(name) - 1] == 'h'
                       ? strstr(start, "#ifndef MIDGE_") != NULL
                       : midge_starts_with(start, "#include \"midge_config.h\"");
    }
    return false;
}

midge_mark midge_read_mark(const char *name, const char *start) {
    midge_mark mark = {MIDGE_WRITTEN_BY_OTHERS};
    if (sscanf(start, WRITTEN_BY "%*s for the target %31[^.]", mark.target) == 1)
        mark.role =
            midge_starts_with(name, "midge_") ? MIDGE_WRITTEN_FOR_RUNTIME : MIDGE_WRITTEN_FOR_MODEL;
    else if (!strcmp(name, MIDGE_CONFIG_FILE)
                 ? sscanf(start, "// How Midge %*s is built for the target %31[^.]", mark.target) ==
                       1
                 : is_unmarked_runtime(name, start))
        mark.role = MIDGE_WRITTEN_FOR_RUNTIME;
    const char *macro = strstr(start, RUNTIME_MACRO);
    mark.names_this_runtime =
        macro && midge_starts_with(macro + strlen(RUNTIME_MACRO), midge_sources_digest);
    return mark;
}
