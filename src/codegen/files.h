// Starting and ending the files that are written.

#ifndef MIDGE_CODEGEN_FILES_H
#define MIDGE_CODEGEN_FILES_H

#include "codegen/writer.h"

// Starts a file, with the lines that say where it came from.
midge_status midge_start_file(midge_writer *out, const char *name);

// Starts the file whose name is the model's and then `suffix`.
midge_status midge_start_own_file(midge_writer *out, const char *suffix);

// The same for the model's header, whose declarations go between these two.
midge_status midge_start_header(midge_writer *out);
void midge_start_declarations(const midge_writer *out);
void midge_end_header(const midge_writer *out);

#endif
