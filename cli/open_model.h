// Opening the model that the command line names.

#ifndef MIDGE_CLI_OPEN_MODEL_H
#define MIDGE_CLI_OPEN_MODEL_H

#include "options.h"

// Whether a file starts as a .litertlm or .task file does.
bool is_language_container(const char *path);

// Of a language model's container, this opens the main model. It also finds any external weights.
// Free the model even if this fails.
midge_status open_model(const cli_options *options, midge_model **model, midge_error *error);

#endif
