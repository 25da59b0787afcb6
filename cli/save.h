// Saving outputs as .npy files. A file appears whole or not at all.

#ifndef MIDGE_CLI_SAVE_H
#define MIDGE_CLI_SAVE_H

#include "status.h"

// Where an output goes, such as "DIR/0_scores.npy". The caller frees the result.
char *save_path(const char *directory, size_t position, const char *name);

// Makes the directory if need be.
cli_status save_outputs(const midge_interpreter *interpreter, const char *directory);

#endif
