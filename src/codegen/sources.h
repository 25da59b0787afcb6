// Writing the carried sources that a plan needs. They go into one folder, with their paths
// flattened into their names.

#ifndef MIDGE_CODEGEN_SOURCES_H
#define MIDGE_CODEGEN_SOURCES_H

#include "codegen/writer.h"

// `needed` has a flag for each entry of midge_sources, here and below. This function flags the
// header that declares a kind of step, and the file that defines it.
void midge_need_kind(const midge_step_kind *kind, bool *needed);
void midge_need_source(const char *path, bool *needed);

// Prints an #include for each flagged header.
void midge_print_includes(const midge_writer *out, const bool *needed);

// Writes the flagged sources, and all that they need in turn.
midge_status midge_write_sources(midge_writer *out, bool *needed);

#endif
