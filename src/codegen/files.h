// Starting and ending the files that are written.

#ifndef MIDGE_CODEGEN_FILES_H
#define MIDGE_CODEGEN_FILES_H

#include "codegen/writer.h"

// Starts a file, with a comment that says that Midge generated it.
midge_status midge_start_file(midge_writer *out, const char *name);

// Starts the file whose name is the model's and then `suffix`.
midge_status midge_start_own_file(midge_writer *out, const char *suffix);

// Starts the model's header. Print its declarations between midge_start_declarations and
// midge_end_header.
midge_status midge_start_header(midge_writer *out);
void midge_start_declarations(const midge_writer *out);
void midge_end_header(const midge_writer *out);

#endif
