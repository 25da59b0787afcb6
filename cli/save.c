#include "save.h"

#include <ctype.h>

#include "folder.h"
#include "npy.h"

enum { MAX_NAME = 100 };

typedef struct {
    char text[MAX_NAME + 32]; // With a number and the punctuation around it.
} file_name;

// The position keeps apart names that differ only in what is replaced, cut off, or upper case.
static file_name name_file(size_t position, const char *name) {
    char safe[MAX_NAME + 1] = "";
    for (size_t i = 0; i < MAX_NAME && name[i]; i++)
        safe[i] = (char)(isalnum((unsigned char)name[i]) || name[i] == '-' ? name[i] : '_');
    file_name result;
    snprintf(result.text, sizeof result.text, "%zu%s%s.npy", position, *safe ? "_" : "", safe);
    return result;
}

char *save_path(const char *directory, size_t position, const char *name) {
    return folder_join(directory, name_file(position, name).text);
}

static midge_status write_outputs(const midge_interpreter *interpreter, cli_folder *folder,
                                  midge_error *error) {
    for (size_t i = 0; i < midge_output_count(interpreter); i++) {
        const midge_tensor output = midge_output(interpreter, i);
        FILE *stream = folder_add(folder, name_file(i, output.name).text, error);
        if (!stream)
            return MIDGE_ERROR_SYSTEM;
        npy_write(stream, &output);
    }
    return MIDGE_OK;
}

cli_status save_outputs(const midge_interpreter *interpreter, const char *directory) {
    for (size_t i = 0; i < midge_output_count(interpreter); i++) {
        const midge_tensor output = midge_output(interpreter, i);
        if (!npy_has_type(output.type))
            return fail("the output \"%s\" is %s, which .npy cannot hold", output.name,
                        midge_type_name(output.type));
    }
    cli_folder folder = {directory};
    midge_error error;
    return folder_finish(&folder, write_outputs(interpreter, &folder, &error), &error)
               ? fail_with(&error)
               : CLI_OK;
}
