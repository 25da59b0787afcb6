// Opening the model that the command line names.

#ifndef MIDGE_CLI_OPEN_MODEL_H
#define MIDGE_CLI_OPEN_MODEL_H

#include "format/metadata.h"
#include "options.h"

// Whether a file is a language model in the .litertlm or .task format.
bool is_language_container(const char *path);

// Of a language model's container, this opens the main model. It also finds any external weights.
// `extracted` gets the bytes of a model from a bundle, or NULL. Free the model and then those,
// even if this fails.
cli_status open_model(const cli_options *options, midge_model **model, void **extracted);

// Reports damaged metadata, and returns none, since the model is still useful without it.
midge_metadata open_metadata(const midge_model *model, const char *path);

#endif
