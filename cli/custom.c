#include "custom.h"

#include <stdlib.h>
#include <string.h>

#include "os/os.h"
#include "paths.h"
#include "text.h"

cli_status custom_operators_open(cli_options *options) {
    const char *given = options->custom_operators;
    if (!given)
        return CLI_OK;
    // Add "./" to a bare name, or the loader would search the library path and not this folder.
    char *path = strchr(given, '/') ? text_copy(given) : paths_join(".", given);
    midge_error error;
    midge_library *library;
    const midge_status status = midge_library_open(path, MIDGE_BIND_NOW, &library, &error);
    free(path);
    if (status != MIDGE_OK)
        return fail_with(&error);
    options->interpreter.custom_operators = midge_library_symbol(library, "midge_custom_operators");
    if (!options->interpreter.custom_operators)
        return fail("%s does not define midge_custom_operators", given);
    return CLI_OK;
}
