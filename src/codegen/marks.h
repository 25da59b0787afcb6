// The lines by which a generated file says that Midge wrote it, for which target, and for which
// version of the runtime. midge_read_mark, in codegen.h, reads them back.

#ifndef MIDGE_CODEGEN_MARKS_H
#define MIDGE_CODEGEN_MARKS_H

#include "codegen/writer.h"

// The first lines of every file.
void midge_print_mark(const midge_writer *out);

// The part of midge_config.h that identifies the runtime.
void midge_print_runtime_id(const midge_writer *out);

// Prints an #include of midge_config.h, and an #error in case another version of Midge wrote it.
void midge_print_runtime_check(const midge_writer *out, bool is_plan);

#endif
