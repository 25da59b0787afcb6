#include "custom.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

cli_status custom_operators_open(cli_options *options, midge_library **library) {
    const char *given = options->custom_operators;
    if (!given)
        return CLI_OK;
    // The loader would look for a bare name everywhere but in this folder.
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s%s", strchr(given, '/') ? "" : "./", given) >= PATH_MAX)
        return fail_usage("the path for --custom-operators is too long");
    midge_error error;
    if (midge_library_open(path, library, &error) != MIDGE_OK)
        return fail_with(&error);
    options->interpreter.custom_operators =
        midge_library_symbol(*library, "midge_custom_operators");
    if (!options->interpreter.custom_operators)
        return fail("%s does not define midge_custom_operators", given);
    return CLI_OK;
}
