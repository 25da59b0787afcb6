#include "codegen/files.h"

#include "codegen/marks.h"

midge_status midge_start_file(midge_writer *out, const char *name) {
    out->file = out->folder->add_file(out->folder, name, out->error);
    if (!out->file)
        return MIDGE_ERROR_SYSTEM;
    midge_print_mark(out);
    return MIDGE_OK;
}

midge_status midge_start_own_file(midge_writer *out, const char *suffix) {
    char name[2 * MIDGE_MAX_NAME];
    snprintf(name, sizeof name, "%s%s", out->name, suffix);
    return midge_start_file(out, name);
}

midge_status midge_start_header(midge_writer *out) {
    MIDGE_TRY(midge_start_own_file(out, ".h"));
    midge_print(out, "\n#ifndef MIDGE_COMPILED_$_H\n#define MIDGE_COMPILED_$_H\n\n");
    return MIDGE_OK;
}

void midge_start_declarations(const midge_writer *out) {
    midge_print(out, "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n");
}

void midge_end_header(const midge_writer *out) {
    midge_print(out, "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
}
