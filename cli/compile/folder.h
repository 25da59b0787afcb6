// Writing files into a folder, so that a failure leaves none of them half-written. Each has a
// temporary name until all are complete.

#ifndef MIDGE_CLI_COMPILE_FOLDER_H
#define MIDGE_CLI_COMPILE_FOLDER_H

#include <stdio.h>

#include "status.h"

// Only one file is open at a time.
typedef struct cli_folder {
    const char *path; // NULL if the names of its files are their paths.
    struct staged_file *newest;
    FILE *stream;
} cli_folder;

// Makes a folder and its parents, like mkdir -p. Accepts NULL.
midge_status folder_make(const char *path, midge_error *error);

// Finishes the previous file and opens a new one. The first call makes the folder. On failure,
// returns NULL and fills `error`.
FILE *folder_add(cli_folder *folder, const char *name, midge_error *error);

// Renames the files to their final names if `status` is MIDGE_OK, and otherwise removes them.
// Returns the first failure, which `error` describes.
midge_status folder_finish(cli_folder *folder, midge_status status, midge_error *error);

// Removes the files of a folder that has not been finished. For atexit.
void folder_abandon(void);

// Writes a single file through a temporary name. `write` need not check the stream for errors.
cli_status folder_write_file(const char *path, void (*write)(FILE *stream, const void *subject),
                             const void *subject);

#endif
