// Keeps the command from overwriting a file that it reads, or one of a kind that it would not
// write.

#ifndef MIDGE_CLI_PROTECTION_H
#define MIDGE_CLI_PROTECTION_H

#include "options.h"

// Protects a file that the command reads, under all its names. Accepts NULL, and "-" for standard
// input.
void protection_add(const char *path);

bool protection_covers(const char *path);

// Adds the files that the command line names to be read, and checks those that it names to be
// written.
cli_status protection_start(const cli_options *options);
void protection_end(void);

#endif
