#include "results/save.h"

#include <ctype.h>

#include "compile/folder.h"
#include "input/npy.h"
#include "paths.h"

// The number keeps file names distinct when tensor names differ only in replaced characters, in the
// truncated part, or in case.
file_name save_name(size_t number, const char *name, const char *extension) {
    char safe[MAX_SAVED_NAME + 1] = "";
    for (size_t i = 0; i < MAX_SAVED_NAME && name[i]; i++)
        safe[i] = (char)(isalnum((unsigned char)name[i]) || name[i] == '-' ? name[i] : '_');
    file_name result;
    snprintf(result.text, sizeof result.text, "%zu%s%s%s", number, *safe ? "_" : "", safe,
             extension);
    return result;
}

char *save_path(const char *directory, size_t position, const char *name) {
    return paths_join(directory, save_name(position, name, ".npy").text);
}

static midge_status write_outputs(const midge_interpreter *interpreter, cli_folder *folder,
                                  midge_error *error) {
    for (size_t i = 0; i < midge_output_count(interpreter); i++) {
        const midge_tensor output = midge_output(interpreter, i);
        FILE *stream = folder_add(folder, save_name(i, output.name, ".npy").text, error);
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
