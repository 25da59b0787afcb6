// Opening the model that the command line names.

#ifndef MIDGE_CLI_OPEN_MODEL_H
#define MIDGE_CLI_OPEN_MODEL_H

#include "options.h"

// Also finds its external weights. Free the model even if this fails.
midge_status open_model(const cli_options *options, midge_model **model, midge_error *error);

#endif
