#include "save.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "npy.h"

enum {
    MAX_NAME = 100,
    AFFIX_ROOM = 32, // For a number and the punctuation around it.
};

// The position keeps apart names that differ only in what is replaced, cut off, or upper case.
char *save_path(const char *directory, size_t position, const char *name) {
    char safe[MAX_NAME + 1] = "";
    for (size_t i = 0; i < MAX_NAME && name[i]; i++)
        safe[i] = (char)(isalnum((unsigned char)name[i]) || name[i] == '-' ? name[i] : '_');

    const size_t length = strlen(directory);
    const size_t size = length + sizeof safe + AFFIX_ROOM;
    char *path = allocate(size, 1);
    snprintf(path, size, "%s%s%zu%s%s.npy", directory, directory[length - 1] == '/' ? "" : "/",
             position, *safe ? "_" : "", safe);
    return path;
}

static cli_status make_directories(const char *directory) {
    const size_t length = strlen(directory);
    char *prefix = allocate(length + 1, 1);
    cli_status status = CLI_OK;
    for (size_t i = 0; i < length && status == CLI_OK; i++) {
        prefix[i] = directory[i];
        const bool ends_name = directory[i + 1] == '/' || i + 1 == length;
        if (ends_name && mkdir(prefix, 0777) != 0 && errno != EEXIST)
            status = fail("cannot make the directory %s: %s", prefix, strerror(errno));
    }
    free(prefix);
    return status;
}

// Returns 0 or an errno.
static int write_then_rename(const midge_tensor *tensor, const char *temporary, const char *path) {
    FILE *stream = fopen(temporary, "wbx");
    if (!stream)
        return errno;
    npy_write(stream, tensor);
    int reason = ferror(stream) ? errno : 0;
    if (fclose(stream) != 0 && !reason)
        reason = errno;
    if (!reason && rename(temporary, path) != 0)
        reason = errno;
    if (reason)
        remove(temporary);
    return reason;
}

static cli_status save_output(const char *directory, size_t position, const midge_tensor *tensor) {
    char *path = save_path(directory, position, tensor->name);
    const size_t size = strlen(path) + AFFIX_ROOM;
    char *temporary = allocate(size, 1);
    snprintf(temporary, size, "%s.%ld.tmp", path, (long)getpid());

    const int reason = write_then_rename(tensor, temporary, path);
    const cli_status status = reason ? fail("cannot write %s: %s", path, strerror(reason)) : CLI_OK;
    free(temporary);
    free(path);
    return status;
}

cli_status save_outputs(const midge_interpreter *interpreter, const char *directory) {
    const size_t count = midge_output_count(interpreter);
    for (size_t i = 0; i < count; i++) {
        const midge_tensor output = midge_output(interpreter, i);
        if (!npy_has_type(output.type))
            return fail("the output \"%s\" is %s, which .npy cannot hold", output.name,
                        midge_type_name(output.type));
    }
    CLI_TRY(make_directories(directory));
    for (size_t i = 0; i < count; i++) {
        const midge_tensor output = midge_output(interpreter, i);
        CLI_TRY(save_output(directory, i, &output));
    }
    return CLI_OK;
}
