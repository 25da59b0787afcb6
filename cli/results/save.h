// Saving outputs as .npy files. A file appears whole or not at all.

#ifndef MIDGE_CLI_RESULTS_SAVE_H
#define MIDGE_CLI_RESULTS_SAVE_H

#include "status.h"

enum { MAX_SAVED_NAME = 100 };

typedef struct file_name {
    char text[MAX_SAVED_NAME + 32]; // With a number, an extension and the punctuation around them.
} file_name;

// A name that is safe for a file, such as "0_net_scores.npy".
file_name save_name(size_t number, const char *name, const char *extension);

// Where an output goes, such as "DIR/0_scores.npy". The caller frees the result.
char *save_path(const char *directory, size_t position, const char *name);

// Makes the directory if need be.
cli_status save_outputs(const midge_interpreter *interpreter, const char *directory);

#endif
