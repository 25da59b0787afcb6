// The library of custom operators that --custom-operators names.

#ifndef MIDGE_CLI_CUSTOM_H
#define MIDGE_CLI_CUSTOM_H

#include "options.h"

// Loads it, and adds its operators to the options.
cli_status custom_operators_open(cli_options *options);

#endif
