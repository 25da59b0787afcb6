// The library of custom operators that --custom-operators names.

#ifndef MIDGE_CLI_CUSTOM_H
#define MIDGE_CLI_CUSTOM_H

#include "options.h"
#include "os/os.h"

// Adds its operators to the options. If `library` is set, even on failure, close it after the
// interpreters are freed.
cli_status custom_operators_open(cli_options *options, midge_library **library);

#endif
